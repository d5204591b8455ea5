/* The formulas of Stitch Panorama, with a thread for each pixel. */
#include "core/filters/stitch/formulas.h"
#include "cuda/kernel.h"

#define STITCH_KERNEL(name, Args) ACUITY_PIXEL_KERNEL (stitch_##name, Args, acuity_stitch_##name)

ACUITY_STITCH_STAGES (STITCH_KERNEL)
