#include "core/filters/render/denoise.h"

#include "core/error.h"
#include "core/filters/render/steps.h"
#include "core/filters/render/survey.h"

/* The network has seen no picture that is narrower. */
#define NARROWEST 8
/* Without an albedo the network leaves a ripple beside clean, hard edges, and the regression none.
 * A little of that costs nothing elsewhere. */
#define UNGUIDED_SAY 0.95F

typedef struct
{
  AcuityWork work;
  const AcuityRenderSettings *settings;
  const AcuityLayer *guides;
  const AcuityRenderMethodSteps *method;
  float say;      /* Of the network, from 0 to 1. */
  int fit_margin; /* How far past its result the regression reads. */
  int threads;
  AcuityPlaced inputs[1 + ACUITY_N_GUIDES]; /* The colour, and the guides that there are. */
} Denoiser;

ACUITY_DEFINE_STAGES (AcuityRenderStages, render)

/* ---- One tile ---- */

static AcuityImage
unpack (const AcuityWorkspace *work, const AcuityFormat *format, AcuityPixels pixels)
{
  AcuityRect all = acuity_workspace_area (work, work->tile.x);
  AcuityImage image = acuity_lane_image (work->lane, all.width, all.height, format->channels);
  AcuityImage inside = acuity_image_crop (image, acuity_rect_intersect (all, work->layer));

  acuity_unpack_into (work->lane, format, pixels, &inside);
  if (inside.width < all.width || inside.height < all.height)
    acuity_render_stages (work->lane->backend)
        ->mirror (work->lane, &(AcuityMirrorArgs){ all, work->layer, image });
  return image;
}

static void
unpack_passes (const Denoiser *self, const AcuityPiece *pieces, AcuityWorkspace *work)
{
  AcuityPasses *passes = &work->passes;
  AcuityImage *guides[ACUITY_N_GUIDES]
      = { &passes->albedo, &passes->normal, &passes->depth, &passes->variance, &passes->pilot };

  *passes = *(const AcuityPasses *)g_bytes_get_data (self->work.task->facts, NULL);
  passes->color = unpack (work, self->inputs[0].format, pieces[0].pixels);
  for (int role = 0, i = 1; role < ACUITY_N_GUIDES; role++)
    if (self->guides[role].surface)
      {
        *guides[role] = unpack (work, self->inputs[i].format, pieces[i].pixels);
        i++;
      }
}

static gboolean
has_albedo (const Denoiser *self)
{
  return self->guides[ACUITY_ROLE_ALBEDO].surface != NULL;
}

static int
estimate_reach (const Denoiser *self)
{
  return ACUITY_FINISH_REACH + (has_albedo (self) ? 0 : ACUITY_LEVEL_REACH);
}

/* How far past a tile the regression's result is wanted. */
static int
fitted_reach (const Denoiser *self)
{
  return self->say > 0 ? acuity_render_fitted_reach (self->work.plan.backend) : 0;
}

/* Fills `area` of `result`, in a workspace of its own around that. */
static void
fit (const Denoiser *self, const AcuityWorkspace *whole, AcuityRect area, float share,
     AcuityImage result)
{
  AcuityWorkspace work = acuity_workspace_around (whole, area, self->fit_margin, &result);
  const guint mark = acuity_lane_mark (work.lane);
  const gsize bytes = acuity_workspace_bytes (work.passes.color.height, self->method->planes);

  acuity_workspace_open (&work, self->method->planes, acuity_lane_scratch (work.lane, bytes));
  acuity_render_prepare (&work, self->fit_margin - ACUITY_PREPARE_REACH);
  work.estimate = acuity_workspace_take (&work, 3);
  work.variance = acuity_workspace_take (&work, 1);
  self->method->run (&work, estimate_reach (self));
  if (!has_albedo (self))
    acuity_render_match_level (&work, ACUITY_FINISH_REACH);
  acuity_render_finish (&work, share, result);
  acuity_lane_rewind (work.lane, mark);
}

static void
denoise_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *own)
{
  const AcuityRect tile = own->rect;
  const Denoiser *self = (const Denoiser *)plan;
  const float strength = (float)self->settings->strength;
  const int margin = plan->margins.left;
  AcuityWorkspace work = {
    .lane = lane,
    .tile = { margin, margin, tile.width, tile.height },
    .layer = { margin - tile.x, margin - tile.y, self->inputs[0].surface->width,
               self->inputs[0].surface->height },
    .radius = self->settings->radius,
    .noise_gain = powf (MAX (strength, 1), 4),
  };
  AcuityImage result;

  unpack_passes (self, own->pieces, &work);
  result = acuity_lane_image (lane, work.passes.color.width, work.passes.color.height,
                              work.passes.color.planes);
  if (self->say > 0 && work.passes.exposure > 0)
    {
      AcuityWorkspace alone = work;

      alone.passes.pilot.planes = 0;
      fit (self, &alone,
           acuity_rect_intersect (acuity_workspace_area (&work, fitted_reach (self)), work.layer),
           1, result);
      acuity_render_correct (&work, result, self->say, MIN (strength, 1));
    }
  else
    fit (self, &work, work.tile, MIN (strength, 1), result);
  result = acuity_image_crop (result, work.tile);
  acuity_pack_from (lane, &result, plan->format, own->output);
}

/* The network takes the memory that the regression has left. */
static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  const Denoiser *self = (const Denoiser *)plan;
  const int margins = 2 * plan->margins.left;
  gsize bytes = acuity_workspace_bytes (height + 2 * (self->fit_margin + fitted_reach (self)),
                                        self->method->planes);

  if (self->say > 0)
    bytes = MAX (bytes, acuity_render_network_bytes (plan->backend, width, height, self->threads));
  bytes += acuity_image_bytes (width + margins, height + margins, plan->format->channels);
  for (int i = 0; i < plan->n_inputs; i++)
    bytes
        += acuity_image_bytes (width + margins, height + margins, plan->inputs[i].format->channels);
  return bytes;
}

/* ---- The description ---- */

/* Normals, depths and variances are numbers, and are taken as stored. */
static AcuitySpace
space_for (const AcuityTask *task, int input)
{
  const AcuityLayer *layer = &task->inputs[input];
  const int role = input - 1;

  if (input == 0 ? !layer->is_coverage : role == ACUITY_ROLE_ALBEDO || role == ACUITY_ROLE_PILOT)
    return ACUITY_SPACE_LINEAR;
  return acuity_stored_space (layer->format);
}

static AcuityFormat *
format_new (const AcuityTask *task, int input)
{
  const AcuityLayer *layer = &task->inputs[input];

  return layer->surface ? acuity_format_new (layer->format, space_for (task, input)) : NULL;
}

/* The facts are passes with no images. */
static GBytes *
measure (const AcuityTask *task, const AcuityJob *job, GError **error)
{
  const AcuityLayer *guides = task->inputs + 1;
  g_autoptr (AcuityFormat) color = format_new (task, 0);
  g_autoptr (AcuityFormat) normal = format_new (task, 1 + ACUITY_ROLE_NORMAL);
  g_autoptr (AcuityFormat) variance = format_new (task, 1 + ACUITY_ROLE_VARIANCE);
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (acuity_cpu_backend ());
  AcuityPasses facts = { 0 };

  facts.exposure = acuity_survey_exposure (lane, (AcuityPlaced){ task->inputs->surface, color });
  if (normal)
    facts.normals_are_unsigned = acuity_survey_is_unsigned (
        lane, (AcuityPlaced){ guides[ACUITY_ROLE_NORMAL].surface, normal });
  if (variance)
    facts.variance_scale = acuity_survey_variance_scale (
        lane, (AcuityPlaced){ task->inputs->surface, color },
        (AcuityPlaced){ guides[ACUITY_ROLE_VARIANCE].surface, variance });
  return acuity_lane_check (lane, error) ? g_bytes_new (&facts, sizeof facts) : NULL;
}

static AcuityCost
cost_of (const Denoiser *self)
{
  const AcuityPlan *plan = &self->work.plan;
  const AcuityRect area = self->work.task->area;
  double pixels = (double)(area.width + self->fit_margin) * (area.height + self->fit_margin);
  double work
      = 1e-6 * pixels
        * (0.5 + 0.5 * pow ((double)self->settings->radius / ACUITY_RENDER_DEFAULT_RADIUS, 2));
  double learned = self->say > 0 ? 1e-6 * pixels : 0;

  return (AcuityCost){ work * self->method->cpu_seconds + learned * 5,
                       work * self->method->gpu_seconds + learned * 0.006,
                       pixels * (plan->n_inputs + 1)
                           * acuity_format_transfer_bytes (plan->format) };
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  Denoiser *self = (Denoiser *)work;
  const AcuityTask *task = work->task;
  const AcuitySurface *color = task->inputs->surface;
  int reach;

  self->settings = task->settings;
  self->guides = task->inputs + 1;
  self->method = self->settings->method == ACUITY_RENDER_ADAPTIVE ? &acuity_render_adaptive
                                                                  : &acuity_render_collaborative;
  reach = self->method->reach (self->settings->radius, has_albedo (self)) + estimate_reach (self);
  self->fit_margin = ACUITY_PREPARE_REACH + MAX (reach, ACUITY_LEAST_LIGHT_REACH);
  if (self->settings->method == ACUITY_RENDER_LEARNED
      && MIN (color->width, color->height) >= NARROWEST)
    self->say = (float)CLAMP (2 - self->settings->strength, 0, 1)
                * (has_albedo (self) ? 1 : UNGUIDED_SAY);
  work->plan = (AcuityPlan){
    .inputs = self->inputs,
    .padding = ACUITY_PAD_CLIP,
    .scratch_bytes = scratch_bytes,
    .compute = denoise_tile,
  };
  for (int i = 0; i <= ACUITY_N_GUIDES; i++)
    if (task->inputs[i].surface)
      self->inputs[work->plan.n_inputs++]
          = (AcuityPlaced){ task->inputs[i].surface,
                            acuity_work_format (work, task->inputs[i].format, TRUE,
                                                space_for (task, i)) };
  work->plan.format = self->inputs[0].format;
  work->cost = cost_of (self);
  return TRUE;
}

/* The margins are wide, so tiles are large: the processor's threads all work on one, and the card
 * has room for two or three, so that one's copies hide behind another's kernels. */
static void
plan_tiles (AcuityWork *work, const AcuityJob *job)
{
  const AcuityRect area = work->task->area;
  Denoiser *self = (Denoiser *)work;
  AcuityPlan *plan = &work->plan;
  const int margin = self->fit_margin + fitted_reach (self);
  const int heights[2][2] = { { 1100, 560 }, { 360, 540 } };

  self->threads = job->threads;
  plan->margins = acuity_margins_all (
      self->say > 0 ? MAX (margin, acuity_render_network_reach (plan->backend)) : margin);
  plan->blocks = (AcuityRect){ area.x, area.y, 1, 1 };
  plan->tile_width = acuity_even_part (area.width, ACUITY_WORKSPACE_MAX_WIDTH - 2 * margin);
  plan->tile_height = acuity_even_part (area.height, heights[plan->backend->is_gpu][self->say > 0]);
  if (plan->backend->is_gpu && acuity_plan_tiles_that_fit (plan, job) < 2)
    plan->tile_height = acuity_even_part (area.height, heights[1][0]);
}

const AcuityFilter acuity_render_filter = {
  .name = "denoise-render",
  .title = N_ ("Denoise Render"),
  .label = N_ ("Denoise _Render..."),
  .summary = N_ ("Remove a path tracer's noise, guided by the render's other passes"),
  .help = N_ ("Fits the light to the albedo, normal and depth passes, which are found by layer "
              "name. Any of them may be missing."),
  .product = ACUITY_MAKES_GUIDED_PIXELS,
  .params = acuity_render_params,
  .settings_size = sizeof (AcuityRenderSettings),
  .measure = measure,
  .work_size = sizeof (Denoiser),
  .prepare = prepare,
  .plan = plan_tiles,
};
