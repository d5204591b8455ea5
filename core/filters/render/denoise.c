#include "core/filters/render/denoise.h"

#include "core/device.h"
#include "core/filters/render/steps.h"
#include "core/filters/render/survey.h"
#include "core/tiler.h"

typedef struct
{
  AcuityPlan plan;
  const AcuityRenderRequest *request;
  const AcuityCanvas *canvas;
  const AcuityJob *job;
  const AcuityRenderMethodSteps *method;
  AcuityPlaced inputs[1 + ACUITY_N_GUIDES]; /* The colour, and the guides that there are. */
  AcuityPasses facts;                       /* With no images. */
} Denoiser;

static AcuityImage
unpack (const AcuityWorkspace *work, const AcuityFormat *format, AcuityPixels pixels)
{
  AcuityRect all = acuity_workspace_area (work, work->tile.x);
  AcuityImage image = acuity_lane_image (work->lane, all.width, all.height, format->channels);
  AcuityImage inside = acuity_image_crop (image, acuity_rect_intersect (all, work->layer));

  acuity_unpack_into (work->lane, format, pixels, &inside);
  if (inside.width < all.width || inside.height < all.height)
    work->lane->backend->render.mirror (work->lane, &(AcuityMirrorArgs){ all, work->layer, image });
  return image;
}

static void
unpack_passes (const Denoiser *self, const AcuityPiece *pieces, AcuityWorkspace *work)
{
  AcuityPasses *passes = &work->passes;
  AcuityImage *guides[ACUITY_N_GUIDES]
      = { &passes->albedo, &passes->normal, &passes->depth, &passes->variance, &passes->pilot };

  *passes = self->facts;
  passes->color = unpack (work, self->inputs[0].format, pieces[0].pixels);
  for (int role = 0, i = 1; role < ACUITY_N_GUIDES; role++)
    if (self->request->guides[role].surface)
      {
        *guides[role] = unpack (work, self->inputs[i].format, pieces[i].pixels);
        i++;
      }
}

static gboolean
has_albedo (const Denoiser *self)
{
  return self->request->guides[ACUITY_ROLE_ALBEDO].surface != NULL;
}

static int
estimate_reach (const Denoiser *self)
{
  return ACUITY_FINISH_REACH + (has_albedo (self) ? 0 : ACUITY_LEVEL_REACH);
}

static AcuityImage
denoise_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityPiece *pieces, AcuityRect tile)
{
  const Denoiser *self = (const Denoiser *)plan;
  float strength = (float)self->request->settings.strength;
  int margin = plan->margins.left;
  AcuityWorkspace work = {
    .lane = lane,
    .tile = { margin, margin, tile.width, tile.height },
    .layer = { margin - tile.x, margin - tile.y, self->canvas->source->width,
               self->canvas->source->height },
    .radius = self->request->settings.radius,
    .noise_gain = powf (MAX (strength, 1), 4),
  };

  unpack_passes (self, pieces, &work);
  acuity_workspace_open (&work, self->method->planes);
  acuity_render_prepare (&work, margin - ACUITY_PREPARE_REACH);
  work.estimate = acuity_workspace_take (&work, 3);
  work.variance = acuity_workspace_take (&work, 1);
  self->method->run (&work, estimate_reach (self));
  if (!has_albedo (self))
    acuity_render_match_level (&work, ACUITY_FINISH_REACH);
  return acuity_render_finish (&work, MIN (strength, 1));
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  int margins = 2 * plan->margins.left;
  gsize bytes = acuity_workspace_bytes (height + margins, ((const Denoiser *)plan)->method->planes);

  for (int i = 0; i < plan->n_placed; i++)
    bytes
        += acuity_image_bytes (width + margins, height + margins, plan->placed[i].format->channels);
  return bytes;
}

/* The margins are wide, so tiles are large: the processor's threads all work on one, and the card
 * has room for three, so that one's copies hide behind the others' kernels. */
static gboolean
attempt (const AcuityBackend *backend, gpointer data, GError **error)
{
  Denoiser *self = data;
  AcuityRect area = self->canvas->area;

  self->plan.backend = backend;
  self->plan.blocks = (AcuityRect){ area.x, area.y, 1, 1 };
  self->plan.tile_width
      = acuity_even_part (area.width, ACUITY_WORKSPACE_MAX_WIDTH - 2 * self->plan.margins.left);
  self->plan.tile_height = acuity_even_part (area.height, backend->is_gpu ? 360 : 1100);
  return acuity_tiler_run (&self->plan, NULL, self->canvas->sink, &area, 1, self->job, error);
}

static const AcuityBackend *
choose_backend (const Denoiser *self)
{
  const AcuityRenderRequest *request = self->request;
  double megapixels = 1e-6 * (self->canvas->area.width + self->plan.margins.left)
                      * (self->canvas->area.height + self->plan.margins.left);
  double work
      = megapixels
        * (0.5 + 0.5 * pow ((double)request->settings.radius / ACUITY_RENDER_DEFAULT_RADIUS, 2));

  if (request->backend)
    return request->backend;
  return acuity_device_choose (request->settings.device, request->gpu,
                               work * self->method->cpu_seconds / self->job->threads,
                               work * self->method->gpu_seconds);
}

gboolean
acuity_render_denoise (const AcuityRenderRequest *request, const AcuityCanvas *canvas,
                       AcuityJob *job, GError **error)
{
  g_autoptr (GPtrArray) formats
      = g_ptr_array_new_with_free_func ((GDestroyNotify)acuity_format_free);
  Denoiser self = { .request = request, .canvas = canvas, .job = job };
  AcuityPlaced guides[ACUITY_N_GUIDES] = { 0 };
  int margin;

  self.method = request->settings.method == ACUITY_RENDER_ADAPTIVE ? &acuity_render_adaptive
                                                                   : &acuity_render_collaborative;
  margin = ACUITY_PREPARE_REACH
           + MAX (self.method->reach (request->settings.radius, has_albedo (&self))
                      + estimate_reach (&self),
                  ACUITY_LEAST_LIGHT_REACH);
  g_ptr_array_add (
      formats, acuity_format_new_for (canvas->format, !canvas->is_coverage, ACUITY_SPACE_LINEAR));
  self.plan = (AcuityPlan){
    .format = formats->pdata[0],
    .margins = acuity_margins_all (margin),
    .scratch_bytes = scratch_bytes,
    .placed = self.inputs,
    .n_placed = 1,
    .combine = denoise_tile,
  };
  self.inputs[0] = (AcuityPlaced){ canvas->source, self.plan.format };
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    if (request->guides[role].surface)
      {
        g_ptr_array_add (
            formats, acuity_format_new_for (request->guides[role].format,
                                            role == ACUITY_ROLE_ALBEDO || role == ACUITY_ROLE_PILOT,
                                            ACUITY_SPACE_LINEAR));
        guides[role]
            = (AcuityPlaced){ request->guides[role].surface, formats->pdata[formats->len - 1] };
        self.inputs[self.plan.n_placed++] = guides[role];
      }

  self.facts.normals_are_unsigned = guides[ACUITY_ROLE_NORMAL].surface
                                    && acuity_survey_is_unsigned (guides[ACUITY_ROLE_NORMAL]);
  if (guides[ACUITY_ROLE_VARIANCE].surface)
    self.facts.variance_scale
        = acuity_survey_variance_scale (self.inputs[0], guides[ACUITY_ROLE_VARIANCE]);
  return acuity_device_run (request->settings.device, choose_backend (&self), attempt, &self, job,
                            error);
}
