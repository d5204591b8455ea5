/* What one frame gives to one tile of the panorama. Rectangles are in the chart's pixels. */
#pragma once

#include "core/filters/stitch/sheet.h"
#include "core/filters/stitch/stages.h"
#include "core/tiler.h"

typedef struct
{
  const AcuitySheet *sheet;
  int frame;
  AcuityRect area;
} AcuityPart;

/* How many times wider than usual the frame's kernel is. */
float acuity_part_stretch (const AcuitySheet *sheet, int frame);

/* Whether the blend takes anything there from the frame. */
gboolean acuity_part_has_say (const AcuityPart *part);
/* What is to be read of the frame and its padding. It has no width if that is nothing. */
AcuityRect acuity_part_footprint (const AcuityPart *part);

/* Resamples that piece into `to`, as straight colour with its gains, and alpha. */
void acuity_part_draw (const AcuityPart *part, AcuityLane *lane, const AcuityFormat *format,
                       const AcuityPiece *piece, const AcuityImage *to);

/* These are in new scratch. The mask is white where the blend has this frame alone. */
AcuityStackMap acuity_part_say (const AcuityPart *part, AcuityLane *lane);
AcuityStackMap acuity_part_mask (const AcuityPart *part, AcuityLane *lane);
