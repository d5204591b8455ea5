/* The ready-made kernels. */
#pragma once

#include "core/filters/convolve/settings.h"

/* Blurs sum to one, and edge kernels to zero. */
AcuityKernel *acuity_kernel_preset (const AcuityConvolveSettings *settings, GError **error);
