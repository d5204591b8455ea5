/* The kernel that blurred a picture, from the picture alone. */
#pragma once

#include "core/filters/convolve/kernel.h"
#include "core/filters/deblur/greys.h"
#include "core/filters/deblur/noise.h"

/* It is 1 x 1 where some part of the picture is sharp, or too little shows. Its centre of mass is
 * in its middle. */
AcuityKernel *acuity_deblur_estimate (const AcuityDeblurSource *source,
                                      const AcuityDeblurNoise *noise, const AcuityJob *job,
                                      GError **error);
