/* Deblur. Its inputs are the layer, the kernel's layer, and the image's selection. The last two may
 * be missing. */
#pragma once

#include "core/filters/deblur/facts.h"
#include "core/filters/deblur/settings.h"

extern const AcuityFilter acuity_deblur_filter;
