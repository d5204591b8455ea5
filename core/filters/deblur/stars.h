/* The kernel that blurred a star field: the mean of its stars. */
#pragma once

#include "core/filters/convolve/kernel.h"
#include "core/filters/deblur/greys.h"

/* Refuses a picture with too few stars that are alike. */
AcuityKernel *acuity_deblur_measure_stars (const AcuityDeblurSource *source, const AcuityJob *job,
                                           GError **error);
