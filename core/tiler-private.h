/* What the parts of the tiler share. */
#pragma once

#include "core/tiler.h"

/* How a job's work is cut and shared out. */
typedef struct
{
  int tile_width, tile_height;
  gsize input_bytes, output_bytes; /* Of such a tile, in the stored formats. */
  int lanes, lane_threads;
  int max_parcels; /* Tiles that may be in memory at once, with those that are read ahead. */
} AcuityBudget;

/* Fills `tiles` with the parts of `rects`. */
AcuityBudget acuity_budget_cut (const AcuityPlan *plan, const AcuityJob *job,
                                const AcuityRect *rects, int n_rects, GArray *tiles);

static inline AcuityRect
acuity_plan_needs (const AcuityPlan *plan, AcuityRect tile, int input)
{
  return plan->needs ? plan->needs (plan, tile, input) : acuity_rect_grow (tile, plan->margins);
}

static inline gsize
acuity_whole_lines (gsize bytes)
{
  return (bytes + 63) / 64 * 64;
}

/* From the tile's pieces to its output, unless the lane fails. */
void acuity_tile_compute (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile);

static inline AcuityPixels
acuity_lane_host_pixels (AcuityLane *lane, AcuityHostBuffer which, int width, int height,
                         gsize pixel_bytes)
{
  gsize stride = width * pixel_bytes;

  return (AcuityPixels){ acuity_lane_host_buffer (lane, which, stride * height), stride };
}
