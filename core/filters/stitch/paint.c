/* Tiles are the cells of a grid on the chart. Most have one frame, which is resampled and no more.
 */
#include "core/filters/stitch/paint.h"

#include "core/filters/stitch/blend.h"
#include "core/filters/stitch/crew.h"

/* The logarithms of a tile's side. */
#define CPU_SHIFT 8
#define GPU_SHIFT 9
#define LEAST_SHIFT 6
/* A blend takes each frame twice. So many are kept in between, and any more are drawn again. */
#define MOST_KEPT 4
/* For meshes, maps and tables. */
#define SMALL_BYTES ((gsize)1 << 20)

typedef struct
{
  int input;
  AcuityRect footprint;
} Source;

typedef struct
{
  AcuityPlan plan;
  const AcuityPainting *painting;
  int side;
  AcuityRect grid;    /* The tiles that the sink meets, counted from the chart's corner. */
  GPtrArray *sources; /* For each of them, an array of Source. */
  gsize unpacked_bytes;
} Painter;

/* Of the pixel (x, y) of the sink. */
static int
tile_index (const Painter *painter, int x, int y)
{
  return ((y + painter->painting->y) / painter->side - painter->grid.y) * painter->grid.width
         + (x + painter->painting->x) / painter->side - painter->grid.x;
}

/* On the chart: what the sink has of a tile, in whole pixels of the pyramid's top. */
static AcuityRect
tile_rect (const Painter *painter, int index)
{
  const AcuityPainting *painting = painter->painting;
  const AcuityRect all = { (painter->grid.x + index % painter->grid.width) * painter->side,
                           (painter->grid.y + index / painter->grid.width) * painter->side,
                           painter->side, painter->side };
  const AcuityRect top = acuity_rect_shrink (
      acuity_rect_intersect (all, acuity_surface_rect (painting->sink, painting->x, painting->y)),
      ACUITY_STACK_LEVELS);

  return (AcuityRect){ top.x * ACUITY_STACK_SCALE, top.y * ACUITY_STACK_SCALE,
                       top.width * ACUITY_STACK_SCALE, top.height * ACUITY_STACK_SCALE };
}

static AcuityPart
part_of (const Painter *painter, int input, AcuityRect area)
{
  const int own = painter->painting->own_frame;

  return (AcuityPart){ painter->painting->sheet, own > 0 ? own - 1 : input, area };
}

/* ---- Planning ---- */

static gboolean
list_sources (int index, gpointer data, GError **error)
{
  const Painter *painter = data;
  const AcuityRect tile = tile_rect (painter, index);
  GArray *sources = painter->sources->pdata[index];

  for (int i = 0; i < painter->plan.n_inputs; i++)
    {
      const AcuityPart part = part_of (painter, i, acuity_blend_area (tile));
      Source source = { i };

      if (painter->painting->own_frame > 0 || acuity_part_has_say (&part))
        source.footprint = acuity_part_footprint (&part);
      if (source.footprint.width > 0)
        g_array_append_val (sources, source);
    }
  if (sources->len == 1)
    {
      Source *source = &g_array_index (sources, Source, 0);
      const AcuityPart part = part_of (painter, source->input, tile);

      source->footprint = acuity_part_footprint (&part);
      g_array_set_size (sources, source->footprint.width > 0);
    }
  return TRUE;
}

static void
count_bytes (Painter *painter, const GArray *sources)
{
  gsize bytes = 1;

  for (guint i = 0; i < sources->len; i++)
    {
      const Source *source = &g_array_index (sources, Source, i);
      const AcuityRect rect = source->footprint;

      /* The tiler starts each piece on a line of the cache. */
      bytes += (gsize)rect.width * rect.height
                   * painter->plan.inputs[source->input].format->pixel_bytes
               + 64;
      painter->unpacked_bytes
          = MAX (painter->unpacked_bytes, acuity_image_bytes (rect.width, rect.height, 4));
    }
  painter->plan.piece_bytes = MAX (painter->plan.piece_bytes, bytes);
}

static AcuityRect
needs (const AcuityPlan *plan, AcuityRect tile, int input)
{
  const Painter *painter = (const Painter *)plan;
  const GArray *sources = painter->sources->pdata[tile_index (painter, tile.x, tile.y)];

  for (guint i = 0; i < sources->len; i++)
    if (g_array_index (sources, Source, i).input == input)
      return g_array_index (sources, Source, i).footprint;
  return (AcuityRect){ 0 };
}

/* A piece may be there twice: as it was sent or converted, and unpacked. */
static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  const Painter *painter = (const Painter *)plan;
  const AcuityRect tile = { 0, 0, painter->side, painter->side };
  const AcuityRect area = acuity_blend_area (tile);

  return acuity_blend_new (NULL, tile, 3).room.bytes
         + (MOST_KEPT + 2) * acuity_image_bytes (area.width, area.height, 4)
         + 2 * painter->unpacked_bytes + SMALL_BYTES;
}

/* ---- One tile ---- */

static void
draw_part (const Painter *painter, AcuityLane *lane, const AcuityTile *tile, int input,
           AcuityRect area, const AcuityImage *to)
{
  const AcuityPart part = part_of (painter, input, area);

  acuity_part_draw (&part, lane, painter->plan.inputs[input].format, &tile->pieces[input], to);
}

static AcuityImage
draw_blend (const Painter *painter, AcuityLane *lane, const AcuityTile *tile, const GArray *sources,
            AcuityRect rect)
{
  const int channels = painter->plan.format->channels;
  const AcuityBlend blend = acuity_blend_new (lane, rect, channels - 1);
  const AcuityRect area = acuity_blend_area (rect);
  AcuityImage drawn[MOST_KEPT + 1];

  for (guint i = 0; i <= MOST_KEPT; i++)
    drawn[i] = acuity_lane_image (lane, area.width, i < sources->len ? area.height : 1, channels);
  for (int pass = 0; pass < 2; pass++)
    for (guint i = 0; i < sources->len; i++)
      {
        const int input = g_array_index (sources, Source, i).input;
        const AcuityPart part = part_of (painter, input, area);
        const AcuityImage *pixels = &drawn[MIN (i, MOST_KEPT)];

        if (pass == 0 || i >= MOST_KEPT)
          draw_part (painter, lane, tile, input, area, pixels);
        (pass == 0 ? acuity_blend_paste : acuity_blend_add) (&blend, &part, *pixels);
      }
  return acuity_blend_finish (&blend);
}

static AcuityImage
draw (const Painter *painter, AcuityLane *lane, const AcuityTile *tile, int index)
{
  const AcuityStackStages *stages = acuity_stack_stages (lane->backend);
  const GArray *sources = painter->sources->pdata[index];
  const AcuityRect rect = tile_rect (painter, index);
  const AcuityImage image
      = acuity_lane_image (lane, rect.width, rect.height, painter->plan.format->channels);
  const AcuityPart own = part_of (painter, 0, rect);

  if (sources->len > 1)
    return draw_blend (painter, lane, tile, sources, rect);
  if (painter->painting->is_mask)
    stages->chart (lane, &(AcuityStackChartArgs){ image, acuity_part_mask (&own, lane), 1, -1 });
  else if (sources->len == 0)
    stages->clear (lane, &(AcuityStackClearArgs){ image });
  else
    draw_part (painter, lane, tile, g_array_index (sources, Source, 0).input, rect, &image);
  return image;
}

static void
paint_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Painter *painter = (const Painter *)plan;
  const int index = tile_index (painter, tile->rect.x, tile->rect.y);
  const AcuityRect drawn = tile_rect (painter, index);
  const AcuityImage image
      = acuity_image_crop (draw (painter, lane, tile, index),
                           (AcuityRect){ tile->rect.x + painter->painting->x - drawn.x,
                                         tile->rect.y + painter->painting->y - drawn.y,
                                         tile->rect.width, tile->rect.height });

  acuity_pack_from (lane, &image, plan->format, tile->output);
}

/* Smaller where a frame shrinks much, since each tile then reads more of it. */
static int
choose_shift (const AcuityPainting *painting)
{
  const AcuityStitchScene *scene = painting->sheet->scene;
  float stretch = 1;

  for (int i = 0; i < scene->count; i++)
    if (acuity_shot_is_stitched (&scene->shots[i]))
      stretch = fmaxf (stretch, acuity_part_stretch (painting->sheet, i));
  return CLAMP ((painting->backend->is_gpu ? GPU_SHIFT : CPU_SHIFT) - (int)log2f (stretch),
                LEAST_SHIFT, GPU_SHIFT);
}

gboolean
acuity_paint (const AcuityPainting *painting, const AcuityJob *whole, GError **error)
{
  const int shift = choose_shift (painting);
  const int side = 1 << shift;
  const AcuityRect all = acuity_surface_rect (painting->sink, 0, 0);
  const int inputs = painting->own_frame > 0 ? !painting->is_mask : painting->sheet->scene->count;
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func ((GDestroyNotify)g_array_unref);
  Painter painter = {
    { painting->backend, painting->format, painting->frames, inputs, .needs = needs,
      .padding = ACUITY_PAD_REPLICATE, .blocks = { -painting->x, -painting->y, side, side },
      .tile_width = side, .tile_height = side, .scratch_bytes = scratch_bytes,
      .compute = paint_tile },
    painting,
    side,
    acuity_rect_shrink (acuity_surface_rect (painting->sink, painting->x, painting->y), shift),
    sources,
  };
  AcuityStretch stretch = { whole };
  AcuityJob job = acuity_job_for_stretch (&stretch);

  for (int i = 0; i < painter.grid.width * painter.grid.height; i++)
    g_ptr_array_add (sources, g_array_new (FALSE, FALSE, sizeof (Source)));
  if (!acuity_crew_run (&job, (int)sources->len, list_sources, &painter, error))
    return FALSE;
  for (guint i = 0; i < sources->len; i++)
    count_bytes (&painter, sources->pdata[i]);
  stretch.share = 1;
  job.tile_width = job.tile_height = 0;
  return acuity_tiler_run (&painter.plan, painting->sink, &all, 1, &job, error);
}
