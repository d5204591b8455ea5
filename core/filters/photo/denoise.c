#include "core/filters/photo/denoise.h"

#include "core/error.h"
#include "core/filters/photo/alpha.h"
#include "core/filters/photo/steps.h"

#define TILE_SIDE 800

typedef struct
{
  AcuityWork work;
  AcuityPlaced input;
  const AcuityPhotoEffort *effort;
  AcuityPhotoTables *tables;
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
  g_auto (AcuityPhotoSurvey) survey = { 0 };
  AcuityPhotoNoise noise;

  if (!acuity_photo_survey (&survey, layer->surface, format, job, error))
    return NULL;
  acuity_photo_noise_fit (&noise, &survey);
  return g_bytes_new (&noise, sizeof noise);
}

static gboolean
measures_at (GBytes *facts, int width, int height, AcuityRect changed)
{
  const AcuityPhotoNoise *noise = facts ? g_bytes_get_data (facts, NULL) : NULL;

  return (noise && noise->is_sparse) || acuity_photo_survey_reads (width, height, changed);
}

static void
compute_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Denoiser *self = (const Denoiser *)plan;
  AcuityImage input = acuity_tile_unpack (plan, lane, tile, 0);
  AcuityImage result;

  if (!acuity_lane_ok (lane))
    return;
  result = acuity_photo_steps (lane, self->effort, self->tables, &input, tile->rect);
  acuity_pack_from (lane, &result, plan->format, tile->output);
  if (acuity_lane_ok (lane))
    acuity_photo_keep_hidden (tile, plan->format);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return acuity_photo_scratch_bytes (((const Denoiser *)plan)->effort,
                                     width + 2 * plan->margins.left,
                                     height + 2 * plan->margins.top);
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  Denoiser *self = (Denoiser *)work;
  const AcuityTask *task = work->task;
  const AcuityPhotoSettings *settings = task->settings;
  const AcuityFormat *format
      = acuity_work_format (work, task->inputs->format, TRUE, space_for (task->inputs));
  double pixels;
  int margin;

  self->input = (AcuityPlaced){ task->inputs->surface, format };
  self->effort = acuity_photo_effort (settings->quality);
  self->tables = acuity_photo_tables_new (g_bytes_get_data (task->facts, NULL), settings);
  margin = acuity_photo_margin (self->effort, self->tables, format->has_alpha);
  pixels = (double)(task->area.width + margin) * (task->area.height + margin);
  work->cost = (AcuityCost){ 1e-6 * pixels * self->effort->cpu_seconds,
                             1e-6 * pixels * self->effort->gpu_seconds,
                             2.5 * pixels * acuity_format_transfer_bytes (format) };
  work->plan = (AcuityPlan){
    .format = format,
    .inputs = &self->input,
    .n_inputs = 1,
    .margins = acuity_margins_all (margin),
    .padding = ACUITY_PAD_MIRROR,
    .shares_tiles = TRUE,
    .scratch_bytes = scratch_bytes,
    .compute = compute_tile,
  };
  return TRUE;
}

/* The margins are wide, so tiles are large. */
static void
plan_tiles (AcuityWork *work, const AcuityJob *job)
{
  const AcuityRect area = work->task->area;

  work->plan.blocks = (AcuityRect){ area.x, area.y, 1, 1 };
  work->plan.tile_width = acuity_even_part (area.width, TILE_SIDE);
  work->plan.tile_height = acuity_even_part (area.height, TILE_SIDE);
}

static void
clear (AcuityWork *work)
{
  g_free (((Denoiser *)work)->tables);
}

const AcuityFilter acuity_photo_filter = {
  .name = "denoise-photo",
  .title = N_ ("Denoise Photo"),
  .label = N_ ("Denoise _Photo..."),
  .summary = N_ ("Measure a photo's noise and remove it, keeping the detail"),
  .help = N_ ("Measures the noise by channel, brightness and scale, and filters groups of similar "
              "blocks together (BM3D)."),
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
  .clear = clear,
};
