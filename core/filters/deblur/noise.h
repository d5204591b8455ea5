/* The noise that an inverse must reckon with: what Denoise Photo's meter finds, and JPEG's errors.
 */
#pragma once

#include "core/job.h"
#include "core/surface.h"

typedef struct
{
  /* Its deviation in the encoded values at middle frequencies, as of white noise in each of three
   * channels. Grey counts as three equal channels, and so has √3 times its own. */
  float level;
  float fine_share;   /* How much of that variance it has at fine ones. */
  float exposure;     /* Brings a very dark or bright layer into range. */
  gboolean is_linear; /* The values that are filtered are not those encoded ones. */
  float depth;        /* How far they go below 0, after the exposure. */
  gboolean is_sparse; /* See AcuityPhotoNoise. */
} AcuityDeblurNoise;

gboolean acuity_deblur_measure_noise (AcuityDeblurNoise *noise, const AcuityLayer *layer,
                                      AcuitySpace space, const AcuityJob *job, GError **error);
