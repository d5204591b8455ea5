/* Deblur's stages, beside Convolve's correlators and the network engine. Each fills all of `to`. */
#pragma once

#include "core/lib/network/tensor.h"
#include "core/stages.h"

/* A value between these was clipped, and only says that the light was as strong at least. */
#define DEBLUR_CLIPPED 0.995F
#define DEBLUR_WHITE 1.0001F
/* A linear filter takes brighter light as clipped here, or the sun would ring across the sky. */
#define DEBLUR_CEILING 32.0F
#define DEBLUR_HINTS 9

/* From a layer's values to those that the steps work on: times the exposure, up to the ceiling, and
 * plus the pedestal. */
typedef struct
{
  float exposure, ceiling, pedestal;
} AcuityDeblurLevels;

/* `seen` gets those values, or NaN where there is none. `to` gets 0 in place of that and of
 * negative values, and in a further plane 1 where there are values. */
typedef struct
{
  AcuityImage from, to, seen;
  int x, y; /* The corner of `to` in `from`. */
  AcuityDeblurLevels levels;
} AcuityDeblurObserving;

/* One plane's part of a step. The formulas say what the images hold. */
typedef struct
{
  AcuityImage to, from, other;
  AcuityDeblurLevels levels;
  float momentum;
  int x, y; /* The corner of `to` in the others. */
} AcuityDeblurStep;

/* `to` and `last` get the sums of the light under the kernel, over those of its further plane.
 * Where the kernel finds none, the same for a box stands in. `last` is that box's sums. */
typedef struct
{
  AcuityImage to, sums, last;
} AcuityDeblurStart;

/* An image whose corner is at (x, y) of the layer. */
typedef struct
{
  AcuityImage image;
  int x, y;
} AcuityDeblurPart;

/* `enter` fills the tensor, which `to` only gives the size of. `leave` fills `to` with `sharp`,
 * plus `calm` and the tensor's correction where those have data. */
typedef struct
{
  AcuityImage to;
  int x, y; /* The corner of `to` in the layer, for `leave`. */
  AcuityDeblurPart source, seen, sharp;
  AcuityDeblurPart calm, bold; /* What two Wiener filters add to `sharp`. */
  AcuityTensor tensor;
  int tensor_x, tensor_y; /* The corner of the network's picture in the layer. */
  AcuityDeblurLevels levels;
  float knee, slope; /* The network sees asinh (value / knee) * slope. */
  float hints[DEBLUR_HINTS];
} AcuityDeblurEnd;

#define DEBLUR_STAGES(STAGE)                                                                       \
  STAGE (observe, AcuityDeblurObserving)                                                           \
  STAGE (start, AcuityDeblurStart)                                                                 \
  STAGE (compare, AcuityDeblurStep)                                                                \
  STAGE (advance, AcuityDeblurStep)                                                                \
  STAGE (hasten, AcuityDeblurStep)                                                                 \
  STAGE (subtract, AcuityDeblurStep)                                                               \
  STAGE (complete, AcuityDeblurStep)                                                               \
  STAGE (enter, AcuityDeblurEnd)                                                                   \
  STAGE (leave, AcuityDeblurEnd)

typedef struct
{
  DEBLUR_STAGES (ACUITY_STAGE_FIELD)
} AcuityDeblurStages;

ACUITY_DECLARE_STAGES (AcuityDeblurStages, deblur);

/* `rect`, counted from the corner of `frame`. */
ACUITY_FORMULA AcuityRect
deblur_within (AcuityRect rect, AcuityRect frame)
{
  rect.x -= frame.x;
  rect.y -= frame.y;
  return rect;
}
