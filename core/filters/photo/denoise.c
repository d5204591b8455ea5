#include "core/filters/photo/denoise.h"

#include "core/device.h"
#include "core/filters/photo/steps.h"
#include "core/tiler.h"

#define TILE_SIDE 800

typedef struct
{
  AcuityPlan plan;
  const AcuityPhotoEffort *effort;
  const AcuityPhotoTables *tables;
  const AcuityCanvas *canvas;
  const AcuityJob *job;
  int lane_threads;
} Denoiser;

/* A camera's noise is most even in the encoded values. */
static AcuityFormat *
format_for (const AcuityCanvas *canvas)
{
  return acuity_format_new_for (canvas->format, !canvas->is_coverage, ACUITY_SPACE_PERCEPTUAL);
}

gboolean
acuity_photo_measure (const AcuityCanvas *canvas, const AcuityJob *job, AcuityPhotoNoise *noise,
                      GError **error)
{
  g_autoptr (AcuityFormat) format = format_for (canvas);
  g_auto (AcuityPhotoSurvey) survey = { 0 };

  if (!acuity_photo_survey (&survey, canvas->source, format, job, error))
    return FALSE;
  acuity_photo_noise_fit (noise, &survey);
  return TRUE;
}

static AcuityImage
compute_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityImage *input, AcuityRect tile)
{
  const Denoiser *self = (const Denoiser *)plan;

  lane->threads = self->lane_threads;
  return acuity_photo_steps (lane, self->effort, self->tables, input, tile);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  return acuity_photo_scratch_bytes (((const Denoiser *)plan)->effort,
                                     width + 2 * plan->margins.left,
                                     height + 2 * plan->margins.top);
}

/* The margins are wide, so tiles are large, and the memory cap may hold fewer than there are
 * threads. Several threads then work on each, so that none is idle. */
static gboolean
attempt (const AcuityBackend *backend, gpointer data, GError **error)
{
  Denoiser *self = data;
  AcuityRect area = self->canvas->area;
  AcuityJob job = *self->job;

  self->plan.backend = backend;
  self->plan.blocks = (AcuityRect){ area.x, area.y, 1, 1 };
  self->plan.tile_width = acuity_even_part (area.width, TILE_SIDE);
  self->plan.tile_height = acuity_even_part (area.height, TILE_SIDE);
  self->lane_threads
      = acuity_divide_up (job.threads, acuity_tiler_count_lanes (&self->plan, area, &job));
  if (!backend->is_gpu)
    job.threads = acuity_divide_up (job.threads, self->lane_threads);
  return acuity_tiler_run (&self->plan, self->canvas->source, self->canvas->sink, &area, 1, &job,
                           error);
}

static const AcuityBackend *
choose_backend (const Denoiser *self, const AcuityPhotoRequest *request)
{
  double megapixels = 1e-6 * (self->canvas->area.width + self->plan.margins.left)
                      * (self->canvas->area.height + self->plan.margins.top);

  if (request->backend)
    return request->backend;
  return acuity_device_choose (request->settings.device, request->gpu,
                               megapixels * self->effort->cpu_seconds / self->job->threads,
                               megapixels * self->effort->gpu_seconds);
}

gboolean
acuity_photo_denoise (const AcuityPhotoRequest *request, const AcuityCanvas *canvas, AcuityJob *job,
                      GError **error)
{
  g_autoptr (AcuityFormat) format = format_for (canvas);
  g_autofree AcuityPhotoTables *tables = NULL;
  Denoiser self
      = { .effort = acuity_photo_effort (request->settings.quality), .canvas = canvas, .job = job };
  AcuityPhotoNoise measured;
  int margin;

  if (!request->noise && !acuity_photo_measure (canvas, job, &measured, error))
    return FALSE;
  self.tables = tables
      = acuity_photo_tables_new (request->noise ? request->noise : &measured, &request->settings);
  margin = acuity_photo_margin (self.effort, tables);
  self.plan = (AcuityPlan){
    .format = format,
    .margins = acuity_margins_all (margin),
    .padding = ACUITY_PAD_MIRROR,
    .scratch_bytes = scratch_bytes,
    .compute = compute_tile,
  };
  return acuity_device_run (request->settings.device, choose_backend (&self, request), attempt,
                            &self, job, error);
}
