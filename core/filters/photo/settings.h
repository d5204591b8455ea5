/* Denoise Photo's parameters. */
#pragma once

#include "core/params.h"

/* Scripts and saved settings depend on these: only append. */
typedef enum
{
  ACUITY_PHOTO_NOISE_AUTO,
  ACUITY_PHOTO_NOISE_MANUAL,
} AcuityPhotoNoiseSource;

typedef enum
{
  ACUITY_PHOTO_BEST,
  ACUITY_PHOTO_FAST,
} AcuityPhotoQuality;

typedef enum
{
  ACUITY_PHOTO_LEARNED,
  ACUITY_PHOTO_BM3D,
} AcuityPhotoMethodChoice;

typedef struct
{
  int noise;
  double sigma; /* In 8-bit levels. */
  double luma, chroma;
  int quality;
  int device;
  int method;
  double grain;
} AcuityPhotoSettings;

extern const AcuityParam acuity_photo_params[];
