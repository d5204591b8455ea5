/* Denoising a photo by itself: its noise is measured, and then removed by one of two methods. */
#pragma once

#include "core/filter.h"
#include "core/filters/photo/noise.h"
#include "core/filters/photo/settings.h"

/* It has one input, and its facts are an AcuityPhotoNoise. A pixel's result does not depend on the
 * task's area. */
extern const AcuityFilter acuity_photo_filter;
