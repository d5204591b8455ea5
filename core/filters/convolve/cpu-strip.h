/* The strip of sums that direct correlation keeps in registers. */
#pragma once

#include "core/filters/convolve/cpu-stages.h"

#define VECTORS 4
#if ACUITY_LANES == 4
#define ROWS 2 /* Without FMA, products need registers too. */
#else
#define ROWS 3
#endif

enum
{
  STRIP_FLOATS = VECTORS * ACUITY_LANES,
};

#define acuity_sum_rgba_strip ACUITY_FOR_ISA (acuity_sum_rgba_strip)

/* One strip of pixels that have four interleaved floats. `pitch` counts floats. */
void acuity_sum_rgba_strip (const float *from, gsize pitch, const AcuityTaps *taps,
                            float to[ROWS][STRIP_FLOATS]);
