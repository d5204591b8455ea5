/* A layer's noise, by brightness, plane and scale. */
#pragma once

#include "core/filters/photo/settings.h"
#include "core/filters/photo/stages.h"

/* Rings of a block's DCT, from the mean (0) to the finest detail. */
#define PHOTO_BANDS 8

int acuity_photo_band (int coefficient);

/* Variances of the coefficients of an orthonormal DCT: white noise has its own in every band. */
typedef struct
{
  float bands[2][PHOTO_BANDS]; /* Of the luminance, and of each colour plane. */
} AcuityPhotoSpectrum;

typedef struct
{
  int planes;
  int stops; /* A very dark or very bright layer is measured with its values doubled so often. */
  AcuityPhotoSpectrum tones[PHOTO_TONES];
  float shares[PHOTO_TONES]; /* Of the layer. */
  gboolean exceeds[2];       /* Whether any value is under 0, and over 1. */
  gboolean is_sparse; /* So little of the layer shows that all of it was searched for that. */
} AcuityPhotoNoise;

/* Of one pixel. */
float acuity_photo_pixel_variance (const float bands[PHOTO_BANDS]);

/* Variances, for users. */
typedef struct
{
  float overall;
  float by_brightness[3]; /* Shadows, midtones, highlights. */
  float by_scale[3];      /* Fine, medium, coarse: of the white noise that is as strong there. */
} AcuityPhotoSummary;

/* `plane` is 0 for the luminance and 1 for colour. */
AcuityPhotoSummary acuity_photo_noise_summarize (const AcuityPhotoNoise *noise, int plane);

/* What the filter is to remove: the noise that was measured or given, times the strengths. */
AcuityPhotoNoise acuity_photo_noise_to_remove (const AcuityPhotoNoise *measured,
                                               const AcuityPhotoSettings *settings);
