#pragma once

#include "core/filters/convolve/settings.h"

#define ACUITY_DEBLUR_MAX_SIZE 255

/* Saved in XCF files: only append. */
typedef enum
{
  ACUITY_DEBLUR_AUTO,
  ACUITY_DEBLUR_STARS,
  ACUITY_DEBLUR_GIVEN, /* Convolve's shapes are counted from here. */
} AcuityDeblurShape;

/* Saved in XCF files: only append. */
typedef enum
{
  ACUITY_DEBLUR_LEARNED,
  ACUITY_DEBLUR_LUCY,
  ACUITY_DEBLUR_WIENER,
} AcuityDeblurMethod;

typedef struct
{
  AcuityConvolveSettings source; /* For the kernel, with an AcuityDeblurShape, and for `space`. */
  int method;                    /* AcuityDeblurMethod */
  int iterations;
  double smoothing, doubt;
  int device; /* AcuityDevice */
} AcuityDeblurSettings;

extern const AcuityParam acuity_deblur_params[];
