/* What the parts of the tiler share. */
#pragma once

#include "core/tiler.h"

/* How a job's work is cut and shared out. */
typedef struct
{
  int tile_width, tile_height;
  gsize input_bytes, output_bytes; /* Of such a tile, in the stored format. */
  int lanes;
  int max_parcels; /* Tiles that may be in memory at once, with those that are read ahead. */
} AcuityBudget;

/* Fills `tiles` with the parts of `rects`. */
AcuityBudget acuity_budget_cut (const AcuityPlan *plan, const AcuityJob *job,
                                const AcuityRect *rects, int n_rects, GArray *tiles);

/* A tile and its pixels, in the stored format. The input has the margins. */
typedef struct
{
  AcuityRect tile;
  AcuityPixels input, output;
} AcuityParcel;

/* From the parcel's input to its output, unless the lane fails. */
void acuity_parcel_compute (const AcuityPlan *plan, AcuityLane *lane, const AcuityParcel *parcel);

static inline AcuityPixels
acuity_lane_host_pixels (AcuityLane *lane, AcuityHostBuffer which, int width, int height,
                         gsize pixel_bytes)
{
  gsize stride = width * pixel_bytes;

  return (AcuityPixels){ acuity_lane_host_buffer (lane, which, stride * height), stride };
}
