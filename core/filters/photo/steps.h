/* What is done to one tile of a photo. */
#pragma once

#include "core/filters/photo/tables.h"
#include "core/lane.h"

typedef struct
{
  AcuityPhotoSearch threshold, wiener;
  double cpu_seconds, gpu_seconds; /* For a megapixel, on one thread. */
} AcuityPhotoEffort;

const AcuityPhotoEffort *acuity_photo_effort (AcuityPhotoQuality quality);

/* How far past a tile its input must reach. */
int acuity_photo_margin (const AcuityPhotoEffort *effort, const AcuityPhotoTables *tables,
                         gboolean has_alpha);
/* For an input of this size. */
gsize acuity_photo_scratch_bytes (const AcuityPhotoEffort *effort, int width, int height);

/* As a plan's `compute`. All grids are counted from the layer's corner, so tiles leave no seams. */
AcuityImage acuity_photo_steps (AcuityLane *lane, const AcuityPhotoEffort *effort,
                                const AcuityPhotoTables *tables, const AcuityImage *input,
                                AcuityRect tile);
