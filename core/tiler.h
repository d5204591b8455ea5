/* The tiler cuts a filter's work to a memory cap, and overlaps reading, computing and writing. */
#pragma once

#include "core/job.h"
#include "core/lane.h"
#include "core/rect.h"
#include "core/surface.h"

/* An input of any size, with its corner at (x, y) of the sink. */
typedef struct
{
  const AcuitySurface *surface;
  const AcuityFormat *format;
  int x, y;
} AcuityPlaced;

/* What a placed input has of a tile and its margins, within the sink. It has no width where that is
 * nothing. */
typedef struct
{
  AcuityRect rect;     /* On the sink. */
  AcuityPixels pixels; /* As stored. */
} AcuityPiece;

/* What a filter tells the tiler, for one back end. */
typedef struct AcuityPlan AcuityPlan;
struct AcuityPlan
{
  const AcuityBackend *backend;
  const AcuityFormat *format;

  AcuityMargins margins; /* How far past a tile its input reaches. */
  AcuityPadding padding;
  AcuityRect blocks; /* One cell of a grid. Tiles are whole cells, wherever the work has them. */
  int tile_width, tile_height; /* The size that suits the back end; whole blocks. */
  int band_height; /* If not 0, a tile is computed this many rows at a time, to stay in a cache. */

  /* The lane's scratch that `compute` takes for a tile, its result included. */
  gsize (*scratch_bytes) (const AcuityPlan *plan, int width, int height);
  /* Returns the tile in straight colour. `input` has the margins, and colour times alpha. Runs on
   * several lanes at once. */
  AcuityImage (*compute) (const AcuityPlan *plan, AcuityLane *lane, const AcuityImage *input,
                          AcuityRect tile);
  /* If not NULL, in place of `compute`: from stored pixels with the margins to stored pixels. */
  void (*compute_stored) (const AcuityPlan *plan, AcuityLane *lane, AcuityPixels input,
                          AcuityPixels output, AcuityRect tile);

  /* In place of a source and `compute`: any number of inputs, and a piece of each for
   * `combine` to unpack when it needs it. `format` is then the sink's alone, nothing is padded, and
   * `scratch_bytes` counts the unpacked planes too. */
  const AcuityPlaced *placed;
  int n_placed;
  AcuityImage (*combine) (const AcuityPlan *plan, AcuityLane *lane, const AcuityPiece *pieces,
                          AcuityRect tile);
};

/* Fills the rectangles of `sink`, which must not be `source`. After a failure, any part of them may
 * have been written. A pass that only gathers facts has no sink, and its result is ignored. */
gboolean acuity_tiler_run (const AcuityPlan *plan, const AcuitySurface *source,
                           const AcuitySurface *sink, const AcuityRect *rects, int n_rects,
                           const AcuityJob *job, GError **error);

/* Stored pixels into planes that exist, with colour times alpha. Nothing beside them is written. */
void acuity_unpack_into (AcuityLane *lane, const AcuityFormat *format, AcuityPixels stored,
                         const AcuityImage *image);

/* The other way, from straight colour. They are complete on return. */
void acuity_pack_from (AcuityLane *lane, const AcuityImage *image, const AcuityFormat *format,
                       AcuityPixels stored);

/* How many lanes the caps and the threads allow at once. */
int acuity_tiler_count_lanes (const AcuityPlan *plan, AcuityRect rect, const AcuityJob *job);

/* Appends the parts that a grid, given by one of its cells, cuts `rect` into, row by row. */
void acuity_rect_cut (AcuityRect rect, AcuityRect grid, GArray *parts);
