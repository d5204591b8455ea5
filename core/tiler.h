/* The tiler cuts a filter's work to the memory that there is, and overlaps reading, computing and
 * writing. */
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

/* What a tile needs of an input. It has no width where that is nothing. */
typedef struct
{
  AcuityRect rect;     /* On the sink. */
  AcuityPixels pixels; /* As stored. */
} AcuityPiece;

typedef struct
{
  AcuityRect rect;
  AcuityPiece *pieces; /* One for each input. */
  AcuityPixels output; /* As the sink stores them. Without a sink, it has no data. */
} AcuityTile;

/* What a filter tells the tiler, for one back end. */
typedef struct AcuityPlan AcuityPlan;
struct AcuityPlan
{
  const AcuityBackend *backend;
  const AcuityFormat *format; /* The sink's, if there is one. */
  const AcuityPlaced *inputs;
  int n_inputs;

  AcuityMargins margins; /* How far past a tile its inputs reach. */
  /* If not NULL, in place of the margins. The size of what it returns goes by the tile's alone. */
  AcuityRect (*needs) (const AcuityPlan *plan, AcuityRect tile, int input);
  /* If not 0, what `needs` returns has any size, and is nothing for most inputs. A tile's pieces
   * take at most this much together, and `scratch_bytes` counts what they are unpacked into. */
  gsize piece_bytes;
  AcuityPadding padding;

  AcuityRect blocks; /* One cell of a grid. Tiles are whole cells, wherever the work has them. */
  int tile_width, tile_height; /* The size that suits the back end; whole blocks. */
  int band_height; /* If not 0, a tile is computed this many rows at a time, to stay in a cache. */
  /* The processor's stages gain from several threads, so a few large tiles will do. */
  gboolean shares_tiles;

  /* The lane's scratch that `compute` takes for a tile. The tiler adds one unpacked copy of each
   * piece that is padded. */
  gsize (*scratch_bytes) (const AcuityPlan *plan, int width, int height);
  /* From the pieces to the output. Runs on several lanes at once. */
  void (*compute) (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile);
};

/* Fills the rectangles of `sink`, which must be no input. After a failure, any part of them may
 * have been written. A pass that only gathers facts has no sink. */
gboolean acuity_tiler_run (const AcuityPlan *plan, const AcuitySurface *sink,
                           const AcuityRect *rects, int n_rects, const AcuityJob *job,
                           GError **error);

/* How many tiles of the plan's own size the job's caps hold at once. */
int acuity_plan_tiles_that_fit (const AcuityPlan *plan, const AcuityJob *job);

/* A piece as planes in new scratch, with colour times alpha. */
AcuityImage acuity_tile_unpack (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile,
                                int input);
/* Stored pixels into planes that exist. Nothing beside them is written. */
void acuity_unpack_into (AcuityLane *lane, const AcuityFormat *format, AcuityPixels stored,
                         const AcuityImage *image);
/* The other way, from straight colour. They are complete on return. */
void acuity_pack_from (AcuityLane *lane, const AcuityImage *image, const AcuityFormat *format,
                       AcuityPixels stored);

/* Appends the parts that a grid, given by one of its cells, cuts `rect` into, row by row. */
void acuity_rect_cut (AcuityRect rect, AcuityRect grid, GArray *parts);
