/* A layer's noise, by plane, brightness and scale. */
#pragma once

#include "core/filters/photo/survey.h"

/* Equal ranges of brightness, from 0 to 1. */
#define PHOTO_TONES 12

/* Variances of the coefficients of an orthonormal DCT: white noise has its own in every band. */
typedef struct
{
  float bands[3][PHOTO_BANDS];
} AcuityPhotoSpectrum;

typedef struct
{
  int planes;
  AcuityPhotoSpectrum tones[PHOTO_TONES];
  /* What the colour planes of the coarse picture have beyond white noise, in the same units. */
  float blotches[3][PHOTO_BANDS];
  float clipped_noise[2];    /* The deviation of white noise that was cut off at 0, and at 1. */
  float shares[PHOTO_TONES]; /* Of the layer. */
  gboolean is_sparse;        /* As the survey's. */
} AcuityPhotoNoise;

void acuity_photo_noise_fit (AcuityPhotoNoise *noise, const AcuityPhotoSurvey *survey);

/* Of one pixel. */
float acuity_photo_pixel_variance (const float bands[PHOTO_BANDS]);

/* Variances, for users. */
typedef struct
{
  float overall;
  float by_brightness[3]; /* Shadows, midtones, highlights. */
  float by_scale[3];      /* Fine, medium, coarse: of the white noise that is as strong there. */
} AcuityPhotoSummary;

AcuityPhotoSummary acuity_photo_noise_summarize (const AcuityPhotoNoise *noise, int plane);
