#include "core/filters/deblur/deblur.h"

#include "core/error.h"
#include "core/filters/deblur/restore.h"
#include "core/filters/photo/alpha.h"

typedef struct
{
  AcuityWork work;
  AcuityPlaced input;
  AcuityRestorer restorer;
} Deblurring;

/* ---- One tile ---- */

/* Each cell is computed alone, so that the bytes do not depend on the tiles. */
static void
compute_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Deblurring *self = (const Deblurring *)plan;
  const AcuityRect piece = tile->pieces->rect;
  const AcuityDeblurPart source = { acuity_tile_unpack (plan, lane, tile, 0), piece.x, piece.y };
  const guint mark = acuity_lane_mark (lane);
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (AcuityRect));

  acuity_rect_cut (tile->rect, plan->blocks, cells);
  for (guint i = 0; i < cells->len && acuity_lane_ok (lane); i++)
    {
      const AcuityRect cell = g_array_index (cells, AcuityRect, i);
      const AcuityImage result = acuity_restorer_run (&self->restorer, lane, source, cell);
      AcuityPixels output = tile->output;

      output.data += (cell.y - tile->rect.y) * output.stride
                     + (gsize)(cell.x - tile->rect.x) * plan->format->pixel_bytes;
      acuity_pack_from (lane, &result, plan->format, output);
      acuity_lane_rewind (lane, mark);
    }
  if (acuity_lane_ok (lane))
    acuity_photo_keep_hidden (tile, plan->format);
}

static void
copy_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const AcuityPixels from = tile->pieces->pixels;

  for (int y = 0; y < tile->rect.height; y++)
    memcpy (tile->output.data + y * tile->output.stride, from.data + y * from.stride,
            (gsize)tile->rect.width * plan->format->pixel_bytes);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  const Deblurring *self = (const Deblurring *)plan;
  const int more = 2 * plan->margins.left;

  if (plan->compute == copy_tile)
    return 0;
  return acuity_image_bytes (width + more, height + more, plan->format->channels)
         + acuity_restorer_scratch_bytes (&self->restorer, MIN (width, plan->blocks.width),
                                          MIN (height, plan->blocks.height));
}

/* ---- The plan ---- */

/* With its margins, a cell should fit one of the card's transforms, or for Richardson and Lucy's
 * many passes the processor's cache. But it should not be mostly margins. */
static AcuityRect
cell_for (const Deblurring *self, const AcuityBackend *backend)
{
  const AcuityRect area = self->work.task->area;
  const int margin = self->work.plan.margins.left;
  const gboolean is_lucy = self->restorer.inverse.method == ACUITY_DEBLUR_LUCY;
  const int whole = is_lucy && !backend->is_gpu ? 448 : 864;
  const int side = MAX (whole - 2 * margin, MIN (5 * margin, 608));

  return (AcuityRect){ area.x, area.y, acuity_even_part (area.width, side),
                       acuity_even_part (area.height, side) };
}

static double
seconds_on (const Deblurring *self, const AcuityBackend *backend)
{
  const AcuityRect area = self->work.task->area;
  const AcuityRect cell = cell_for (self, backend);

  return acuity_restorer_seconds (&self->restorer, backend, cell) * area.width * area.height
         / cell.width / cell.height;
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  Deblurring *self = (Deblurring *)work;
  const AcuityDeblurSettings *settings = work->task->settings;
  const AcuityDeblurFacts *facts = acuity_deblur_facts (work->task->facts);
  const AcuityLayer *layer = work->task->inputs;
  const AcuityRect area = work->task->area;
  const AcuityFormat *format
      = acuity_work_format (work, layer->format, !layer->is_coverage, settings->source.space);

  self->input = (AcuityPlaced){ layer->surface, format };
  work->plan = (AcuityPlan){
    .format = format,
    .inputs = &self->input,
    .n_inputs = 1,
    .padding = ACUITY_PAD_CLIP,
    .blocks = { 0, 0, 1, 1 },
    .tile_width = 4 * ACUITY_LAYER_TILE,
    .tile_height = ACUITY_LAYER_TILE,
    .scratch_bytes = scratch_bytes,
    .compute = copy_tile,
  };
  if (acuity_kernel_count (facts->kernel) == 1)
    return TRUE;

  self->restorer.layer = acuity_surface_rect (layer->surface, 0, 0);
  self->restorer.format = format;
  if (!acuity_restorer_init (&self->restorer, facts, settings, error))
    return FALSE;
  work->plan.compute = compute_tile;
  work->plan.shares_tiles = TRUE;
  work->plan.margins = acuity_margins_all (acuity_restorer_margin (&self->restorer));
  work->cost
      = (AcuityCost){ seconds_on (self, acuity_cpu_backend ()),
                      seconds_on (self, acuity_cuda_backend ()),
                      3.0 * area.width * area.height * acuity_format_transfer_bytes (format) };
  return TRUE;
}

static void
plan_cells (AcuityWork *work, const AcuityJob *job)
{
  Deblurring *self = (Deblurring *)work;
  AcuityPlan *plan = &work->plan;

  if (plan->compute == copy_tile)
    return;
  plan->blocks = cell_for (self, plan->backend);
  plan->tile_width = plan->blocks.width;
  plan->tile_height = plan->blocks.height;
  acuity_restorer_plan (&self->restorer, plan->backend, job->threads, plan->blocks);
}

static void
clear (AcuityWork *work)
{
  acuity_restorer_clear (&((Deblurring *)work)->restorer);
}

const AcuityFilter acuity_deblur_filter = {
  .name = "deblur",
  .title = N_ ("Deblur"),
  .label = N_ ("De_blur..."),
  .summary = N_ ("Undo shake, missed focus and lens softness"),
  .help
  = N_ ("Estimates the blur from the picture or from its stars, or takes any kernel, and undoes "
        "it with a neural network, Richardson-Lucy's steps or Wiener's filter."),
  .product = ACUITY_MAKES_PIXELS,
  .live_label = N_ ("Debl_ur (Live)..."),
  .live_summary = N_ ("Undo a blur, on the canvas and editable later"),
  .live_categories = "enhance:sharpen",
  .params = acuity_deblur_params,
  .settings_size = sizeof (AcuityDeblurSettings),
  .measure = acuity_deblur_measure,
  .measures_at = acuity_deblur_measures_at,
  .work_size = sizeof (Deblurring),
  .prepare = prepare,
  .plan = plan_cells,
  .clear = clear,
};
