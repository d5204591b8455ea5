/* The fine bands of the blend, for a tile that has a seam in reach. */
#pragma once

#include "core/filters/stack/levels.h"
#include "core/filters/stitch/part.h"

/* The images of one tile. */
typedef struct
{
  AcuityStackRoom room;
  AcuityImage pasted, detail[ACUITY_STACK_LEVELS];
  AcuityImage levels[ACUITY_STACK_LEVELS + 1], straight[ACUITY_STACK_LEVELS + 1];
  AcuityImage sums[ACUITY_STACK_LEVELS + 1], blended[ACUITY_STACK_LEVELS + 1];
} AcuityBlend;

/* The tile's corner and sides are multiples of ACUITY_STACK_SCALE. Without a lane, the images are
 * only counted, in the room's bytes. */
AcuityBlend acuity_blend_new (AcuityLane *lane, AcuityRect tile, int colors);
/* What each frame is to draw. */
AcuityRect acuity_blend_area (AcuityRect tile);
/* First all frames are pasted, and then all are added. */
void acuity_blend_paste (const AcuityBlend *blend, const AcuityPart *part, AcuityImage pixels);
void acuity_blend_add (const AcuityBlend *blend, const AcuityPart *part, AcuityImage pixels);
/* The tile, in straight colour and alpha. */
AcuityImage acuity_blend_finish (const AcuityBlend *blend);
