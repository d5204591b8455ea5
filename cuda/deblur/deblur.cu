/* Deblur's formulas, with a thread for each pixel. */
#include "core/filters/deblur/formulas.h"
#include "cuda/kernel.h"

#define PIXEL_KERNEL(name, Args) ACUITY_PIXEL_KERNEL (deblur_run_##name, Args, deblur_##name)

DEBLUR_STAGES (PIXEL_KERNEL)
