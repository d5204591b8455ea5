/* The stages of Stitch Panorama, between Align's warp and Stack's pyramid. */
#pragma once

#include "core/filters/stack/stages.h"

/* Applies gains to `to`, which has straight colour and alpha, and hides what is not finite. */
typedef struct
{
  AcuityImage to;
  AcuityImage gains; /* Factors, at nodes. They reach three nodes past `to`. */
  int x, y;          /* The corner of `to`, in pixels from the first node. */
  int shift;         /* The logarithm of their spacing, which is 16 or more. */
  float shoulder;
  int is_bounded; /* White may be clipped. */
} AcuityStitchToneArgs;

/* `paste` adds such `pixels` to `to`, which has the colours' weighted sums, their weight and the
 * largest alpha. `seed` makes the first level of their pyramid, from all that was `pasted` too. */
typedef struct
{
  AcuityImage to, pixels, pasted;
  AcuityStackMap say;
} AcuityStitchFrameArgs;

#define ACUITY_STITCH_STAGES(STAGE)                                                                \
  STAGE (tone, AcuityStitchToneArgs)                                                               \
  STAGE (paste, AcuityStitchFrameArgs)                                                             \
  STAGE (seed, AcuityStitchFrameArgs)

typedef struct
{
  ACUITY_STITCH_STAGES (ACUITY_STAGE_FIELD)
} AcuityStitchStages;

ACUITY_DECLARE_STAGES (AcuityStitchStages, stitch);
