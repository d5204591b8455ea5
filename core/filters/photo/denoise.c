#include "core/filters/photo/denoise.h"

#include "core/error.h"
#include "core/filters/photo/alpha.h"
#include "core/filters/photo/method.h"
#include "core/filters/photo/survey.h"

typedef struct
{
  AcuityWork work;
  AcuityPlaced input;
  const AcuityPhotoMethod *method;
  AcuityPhotoSetup setup;
  float grain;
} Denoiser;

ACUITY_DEFINE_STAGES (AcuityPhotoStages, photo)

/* A camera's noise is most even in the encoded values. */
static AcuitySpace
space_for (const AcuityLayer *layer)
{
  return layer->is_coverage ? acuity_stored_space (layer->format) : ACUITY_SPACE_PERCEPTUAL;
}

static GBytes *
measure (const AcuityTask *task, const AcuityJob *job, GError **error)
{
  const AcuityLayer *layer = task->inputs;
  g_autoptr (AcuityFormat) format = acuity_format_new (layer->format, space_for (layer));
  AcuityPhotoNoise noise;

  if (!acuity_photo_survey (&noise, layer->surface, format, job, error))
    return NULL;
  return g_bytes_new (&noise, sizeof noise);
}

static gboolean
measures_at (GBytes *facts, int width, int height, AcuityRect changed)
{
  const AcuityPhotoNoise *noise = facts ? g_bytes_get_data (facts, NULL) : NULL;

  return (noise && noise->is_sparse) || acuity_photo_survey_reads (width, height, changed);
}

/* How far past a tile the method must compute. */
static int
rim (const Denoiser *self)
{
  return self->grain > 0 ? PHOTO_GRAIN_REACH : 0;
}

static void
compute_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Denoiser *self = (const Denoiser *)plan;
  const AcuityRect piece = tile->pieces->rect;
  const AcuityRect area = acuity_rect_intersect (acuity_rect_widen (tile->rect, rim (self)),
                                                 acuity_surface_rect (self->input.surface, 0, 0));
  const AcuityRect own
      = { tile->rect.x - area.x, tile->rect.y - area.y, tile->rect.width, tile->rect.height };
  const AcuityImage input = acuity_tile_unpack (plan, lane, tile, 0);
  AcuityImage wide;
  AcuityImage result;

  if (!acuity_lane_ok (lane))
    return;
  wide = self->method->denoise (&self->setup, lane, &input, piece, area);
  result = acuity_image_crop (wide, own);
  if (self->grain > 0)
    {
      const AcuityPhotoStages *stages = acuity_photo_stages (lane->backend);
      const AcuityImage removed = acuity_lane_image (lane, area.width, area.height, 1);

      stages->compare (
          lane, &(AcuityPhotoPixels){ wide, removed, area.x - piece.x, area.y - piece.y, input });
      stages->add_grain (
          lane, &(AcuityPhotoPixels){ removed, result, own.x, own.y, .grain = self->grain });
    }
  acuity_pack_from (lane, &result, plan->format, tile->output);
  if (acuity_lane_ok (lane))
    acuity_photo_keep_hidden (tile, plan->format);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  const Denoiser *self = (const Denoiser *)plan;
  const int margin = plan->margins.left;

  width += 2 * rim (self);
  height += 2 * rim (self);
  /* The tiler counts the unpacked input only where it pads. */
  return self->method->scratch_bytes (&self->setup, width, height)
         + (self->grain > 0 ? acuity_image_bytes (width, height, 1) : 0)
         + (plan->padding == ACUITY_PAD_CLIP
                ? acuity_image_bytes (width + 2 * margin, height + 2 * margin,
                                      plan->format->channels)
                : 0);
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  Denoiser *self = (Denoiser *)work;
  const AcuityTask *task = work->task;
  const AcuityPhotoSettings *settings = task->settings;
  const AcuitySurface *surface = task->inputs->surface;
  const AcuityFormat *format
      = acuity_work_format (work, task->inputs->format, TRUE, space_for (task->inputs));
  const AcuityPhotoNoise *noise = g_bytes_get_data (task->facts, NULL);
  const double pixels = (task->area.width + 100.0) * (task->area.height + 100.0);

  self->input = (AcuityPlaced){ surface, format };
  self->method = settings->method == ACUITY_PHOTO_BM3D ? &acuity_photo_bm3d : &acuity_photo_learned;
  self->setup = (AcuityPhotoSetup){ settings->quality, .has_alpha = format->has_alpha,
                                    .width = surface->width, .height = surface->height,
                                    .exposure = ldexpf (1, noise->stops) };
  self->method->tell (&self->setup, noise, settings);
  self->grain = (float)settings->grain;
  work->cost = (AcuityCost){ 1e-6 * pixels * self->method->cpu_seconds[settings->quality],
                             1e-6 * pixels * self->method->gpu_seconds[settings->quality],
                             2.5 * pixels * acuity_format_transfer_bytes (format) };
  work->plan = (AcuityPlan){
    .format = format,
    .inputs = &self->input,
    .n_inputs = 1,
    .padding = self->method->padding,
    .shares_tiles = TRUE,
    .scratch_bytes = scratch_bytes,
    .compute = compute_tile,
  };
  return TRUE;
}

static void
plan_tiles (AcuityWork *work, const AcuityJob *job)
{
  Denoiser *self = (Denoiser *)work;
  const AcuityRect area = work->task->area;
  const int side = self->method->tile_sides[self->setup.quality];

  self->setup.backend = work->plan.backend;
  self->setup.threads = job->threads;
  work->plan.margins = acuity_margins_all (self->method->margin (&self->setup) + rim (self));
  work->plan.blocks = (AcuityRect){ area.x, area.y, 1, 1 };
  work->plan.tile_width = acuity_even_part (area.width, side);
  work->plan.tile_height = acuity_even_part (area.height, side);
}

const AcuityFilter acuity_photo_filter = {
  .name = "denoise-photo",
  .title = N_ ("Denoise Photo"),
  .label = N_ ("Denoise _Photo..."),
  .summary = N_ ("Measure a photo's noise and remove it, keeping the detail"),
  .help = N_ ("Measures the noise by channel, brightness and scale, and removes it with a neural "
              "network, or by filtering groups of similar blocks together (BM3D)."),
  .product = ACUITY_MAKES_PIXELS,
  .live_label = N_ ("Denoise Photo (L_ive)..."),
  .live_summary = N_ ("Remove a photo's noise, on the canvas and editable later"),
  .live_categories = "enhance:noise-reduction",
  .params = acuity_photo_params,
  .settings_size = sizeof (AcuityPhotoSettings),
  .measure = measure,
  .measures_at = measures_at,
  .work_size = sizeof (Denoiser),
  .prepare = prepare,
  .plan = plan_tiles,
};
