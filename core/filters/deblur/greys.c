#include "core/filters/deblur/greys.h"

#include "core/filters/deblur/stages.h"
#include "core/filters/photo/pixel-formulas.h"

typedef struct
{
  AcuityPlan plan;
  const AcuityGreysOrder *order;
  float exposure;
} Reader;

static void
mix_row (const AcuityImage *pixels, int y, float exposure, float *restrict greys)
{
  const int colors = acuity_color_channels (pixels->planes);
  const float *alphas = acuity_row (pixels, pixels->planes - 1, y);
  const gboolean has_alpha = acuity_has_alpha (pixels->planes);

  memset (greys, 0, pixels->width * sizeof *greys);
  for (int c = 0; c < colors; c++)
    {
      const float *row = acuity_row (pixels, c, y);

      for (int x = 0; x < pixels->width; x++)
        {
          const float value = (has_alpha ? row[x] / alphas[x] : row[x]) * exposure;
          const int is_clipped
              = (value >= DEBLUR_CLIPPED * exposure) & (value <= DEBLUR_WHITE * exposure);

          greys[x]
              += ((fabsf (value) < DEBLUR_CEILING) & !is_clipped) ? value / (float)colors : NAN;
        }
    }
}

static void
hide_unselected (const AcuityImage *selection, AcuityRect place, const AcuityImage *greys)
{
  for (int y = 0; y < greys->height; y++)
    for (int x = 0; x < greys->width; x++)
      if (!network_holds (place, x, y)
          || acuity_row (selection, 0, y - place.y)[x - place.x] < 0.5F)
        acuity_row (greys, 0, y)[x] = NAN;
}

static void
read_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Reader *self = (const Reader *)plan;
  const AcuityRect all = acuity_rect_widen (tile->rect, self->order->margin);
  const AcuityImage greys = acuity_lane_image (lane, all.width, all.height, 1);
  const AcuityImage pixels = acuity_tile_unpack (plan, lane, tile, 0);
  const AcuityRect own = deblur_within (tile->pieces[0].rect, all);
  AcuityImage selection = { NULL };

  if (plan->n_inputs > 1 && tile->pieces[1].pixels.data)
    selection = acuity_tile_unpack (plan, lane, tile, 1);
  if (!acuity_lane_ok (lane))
    return;
  for (int y = 0; y < all.height; y++)
    for (int x = 0; x < all.width; x++)
      acuity_row (&greys, 0, y)[x] = NAN;
  for (int y = 0; y < own.height; y++)
    mix_row (&pixels, y, self->exposure, acuity_row (&greys, 0, own.y + y) + own.x);
  if (plan->n_inputs > 1)
    hide_unselected (&selection, deblur_within (tile->pieces[1].rect, all), &greys);
  self->order->func (lane, tile->rect, &greys, self->order->data);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return acuity_image_bytes (width + 2 * plan->margins.left, height + 2 * plan->margins.top, 8);
}

gboolean
acuity_deblur_read_greys (const AcuityDeblurSource *source, const AcuityGreysOrder *order,
                          const AcuityJob *job, GError **error)
{
  const AcuityLayer *layer = source->layer;
  const AcuityLayer *selection = source->selection;
  g_autoptr (AcuityFormat) format = acuity_format_new (layer->format, source->space);
  g_autoptr (AcuityFormat) coverage
      = selection ? acuity_format_new (selection->format, acuity_stored_space (selection->format))
                  : NULL;
  AcuityPlaced inputs[2] = { { layer->surface, format } };
  const Reader self = { { .backend = acuity_cpu_backend (),
                          .inputs = inputs,
                          .n_inputs = selection ? 2 : 1,
                          .margins = acuity_margins_all (order->margin),
                          .padding = ACUITY_PAD_CLIP,
                          .blocks = { 0, 0, order->side, order->side },
                          .tile_width = order->side,
                          .tile_height = order->side,
                          .scratch_bytes = scratch_bytes,
                          .compute = read_tile },
                        order,
                        source->exposure };
  AcuityJob whole_cells = ACUITY_JOB_INIT (job->threads);

  whole_cells.cancellable = job->cancellable;
  whole_cells.host_cap = job->host_cap;
  if (selection)
    inputs[1] = (AcuityPlaced){ selection->surface, coverage, selection->x - layer->x,
                                selection->y - layer->y };
  return acuity_tiler_run (&self.plan, NULL, order->rects, order->n_rects, &whole_cells, error);
}
