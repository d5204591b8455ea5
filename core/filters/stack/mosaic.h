/* A sample of a layer: small windows from all over the sink, side by side. Of a small picture it is
 * the whole. */
#pragma once

#include "core/filters/stack/facts.h"

AcuityRect acuity_stack_mosaic_size (const AcuityStackPass *pass);

/* Fills `mosaic`, which has that size and is in host memory, with straight colour and alpha. */
gboolean acuity_stack_mosaic_read (const AcuityStackPass *pass, int layer, AcuityImage mosaic,
                                   const AcuityJob *job, GError **error);

AcuityStackSummary acuity_stack_mosaic_sum_up (const AcuityImage *mosaic, int layer);

/* One colour of both at the same places, each a median of nine pixels, which a tone curve leaves a
 * median. Returns how many: no more than a sixteenth of the pixels. */
int acuity_stack_mosaic_pair (const AcuityImage *const mosaics[2], int color,
                              float *const tones[2]);
