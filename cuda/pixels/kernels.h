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
