/* Choosing how to compute a correlation, by cost. */
#pragma once

#include "core/filters/convolve/stages.h"

typedef enum
{
  ACUITY_METHOD_CHEAPEST,
  ACUITY_METHOD_DIRECT,
  ACUITY_METHOD_SEPARABLE,
  ACUITY_METHOD_FFT,
} AcuityMethodKind;

/* Overlap-save in one direction. A kernel too long for the transform is taken in pieces. */
typedef struct
{
  int size;  /* Of the transform. */
  int piece; /* Of the kernel. */
  int block; /* The pixels that one transform gives. */
  int start; /* Where in the layer a block starts. */
} AcuityFftAxis;

typedef struct
{
  AcuityMethodKind kind;
  double seconds; /* For one plane of the area, on one lane. */
  AcuityFftAxis across, down;
} AcuityMethod;

static inline AcuityRect
acuity_method_blocks (const AcuityMethod *method)
{
  return (AcuityRect){ method->across.start, method->down.start, method->across.block,
                       method->down.block };
}

/* The side of the tiles in which GIMP hands pixels to a plug-in. Writing part of one costs a read.
 */
#define ACUITY_LAYER_TILE 128

/* The cheapest method of the kind `wanted` for an area. A kernel that is not separable gets the
 * direct method in place of the separable one. */
AcuityMethod acuity_method_choose (const AcuityConvolveStages *stages, AcuityMethodKind wanted,
                                   int kernel_width, int kernel_height, gboolean separable,
                                   AcuityRect area);
