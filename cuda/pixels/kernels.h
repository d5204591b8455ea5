/* The arguments of pixels.cu. */
#pragma once

#include "core/pixel-formulas.h"
#include "cuda/kernel.h"

typedef struct
{
  AcuityImage image;
  void *pixels;                 /* Interleaved, with no gaps between rows. */
  const AcuityByteCurve *curve; /* NULL for floats. */
} AcuityTransferArgs;

/* Each thread of the probe does so many multiply-adds. */
#define ACUITY_PROBE_STEPS 4096

typedef struct
{
  float *result;
  float factor;
} AcuityProbeArgs;
