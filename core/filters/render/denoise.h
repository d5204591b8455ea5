/* Denoising a render with the help of its other passes. */
#pragma once

#include "core/filter.h"
#include "core/filters/render/roles.h"
#include "core/filters/render/settings.h"

/* Its inputs are the colour, and then all guides in the order of AcuityRole, of the colour's size.
 * A pixel's result does not depend on the task's area. */
extern const AcuityFilter acuity_render_filter;
