#include "core/filters/convolve/convolve.h"

#include "core/error.h"
#include "core/filters/convolve/correlator.h"
#include "core/filters/convolve/weights.h"

/* Past this size, the waits for memory that one pass saves are a small part of the time. */
#define MAX_ONE_PASS_KERNEL 11

typedef struct
{
  AcuityWork work;
  const AcuityConvolveSettings *settings;
  const AcuityFormat *format;
  AcuityPlaced input;
  AcuityPreparedKernel *kernel;
  AcuityRecipe recipe;
  AcuityCorrelator *correlator;
} Convolution;

ACUITY_DEFINE_STAGES (AcuityConvolveStages, convolve)

/* ---- One tile ---- */

static gboolean
has_edges_to_mend (const AcuityRecipe *recipe)
{
  return recipe->border == ACUITY_BORDER_CLEAN || recipe->border == ACUITY_BORDER_MEAN
         || (recipe->border == ACUITY_BORDER_ZERO && recipe->alpha_rule == ACUITY_ALPHA_KEEP);
}

static gboolean
reaches_outside (const Convolution *self, AcuityRect tile)
{
  AcuityRect padded = acuity_rect_grow (tile, self->work.plan.margins);
  AcuityRect inside
      = acuity_rect_intersect (padded, acuity_surface_rect (self->input.surface, 0, 0));

  return inside.width < padded.width || inside.height < padded.height;
}

static AcuityImage
sum_windows (AcuityLane *lane, const AcuityImage *input, AcuityTerm term, AcuityRect tile,
             int planes)
{
  AcuityImage sums = acuity_lane_image (lane, tile.width, tile.height, planes);

  acuity_window_sum (lane, input, term, FALSE, tile.x, tile.y, &sums);
  return sums;
}

static void
mend_edges (const Convolution *self, AcuityLane *lane, const AcuityImage *input, AcuityRect tile,
            const AcuityImage *sums)
{
  AcuityEdges edges = { self->recipe, tile.x, tile.y, *sums, *input };
  guint mark = acuity_lane_mark (lane);

  if (self->recipe.border != ACUITY_BORDER_ZERO)
    edges.plain_sums = sum_windows (lane, input, ACUITY_TERM_VALUE, tile, input->planes);
  acuity_convolve_stages (lane->backend)->mend_edges (lane, &edges, self->kernel->summed_area);
  acuity_lane_rewind (lane, mark);
}

static void
compute_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Convolution *self = (const Convolution *)plan;
  const AcuityRect rect = tile->rect;
  AcuityImage input = acuity_tile_unpack (plan, lane, tile, 0);
  AcuityImage sums = acuity_lane_image (lane, rect.width, rect.height, input.planes);
  AcuityFinish finish = { self->recipe, sums, input };

  if (!acuity_lane_ok (lane))
    return;
  acuity_correlator_apply (self->correlator, lane, &input, rect.x, rect.y, &sums);
  if (has_edges_to_mend (&self->recipe) && reaches_outside (self, rect))
    mend_edges (self, lane, &input, rect, &sums);
  if (self->recipe.response == ACUITY_RESPONSE_HMAX)
    finish.energy = sum_windows (lane, &input, ACUITY_TERM_SQUARE, rect,
                                 input.planes - self->format->has_alpha);
  acuity_convolve_stages (lane->backend)->finish (lane, &finish);
  acuity_pack_from (lane, &sums, plan->format, tile->output);
}

static void
compute_rgba_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const Convolution *self = (const Convolution *)plan;
  AcuityRgbaPass pass = { self->recipe, self->kernel->weights.taps, tile->pieces->pixels,
                          tile->output, tile->rect.width,           tile->rect.height };

  acuity_convolve_stages (lane->backend)->filter_rgba (lane, &pass);
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  const Convolution *self = (const Convolution *)plan;
  int planes = self->format->channels;
  gsize tile = acuity_image_bytes (width, height, planes);
  gsize bytes = tile + acuity_correlator_scratch_bytes (self->correlator, width, height, planes);

  if (has_edges_to_mend (&self->recipe) || self->recipe.response == ACUITY_RESPONSE_HMAX)
    bytes += tile + acuity_image_bytes (width, height + self->recipe.kernel_height - 1, planes);
  return bytes;
}

/* ---- The plan ---- */

static AcuityMethod
method_for (const Convolution *self, const AcuityBackend *backend)
{
  const AcuityWeights *weights = &self->kernel->weights;

  return acuity_method_choose (acuity_convolve_stages (backend), self->settings->method,
                               weights->taps.width, weights->taps.height, weights->row != NULL,
                               self->work.task->area);
}

/* Hmax and `clean` divide by what may be small, and the FFT's noise would grow with it. */
static AcuityPrecision
precision_for (const Convolution *self)
{
  const AcuityRecipe *recipe = &self->recipe;

  if (recipe->response == ACUITY_RESPONSE_HMAX)
    return ACUITY_PRECISION_DOUBLE;
  if (recipe->border == ACUITY_BORDER_CLEAN && fabs (recipe->total) > recipe->negligible)
    for (int corner = 0; corner < 4; corner++)
      {
        AcuityRect taps = acuity_taps_inside (recipe, corner % 2 * (recipe->layer_width - 1),
                                              corner / 2 * (recipe->layer_height - 1));

        if (fabs (acuity_sum_of_taps (recipe, self->kernel->summed_area, taps))
            < self->kernel->mass / 8)
          return ACUITY_PRECISION_DOUBLE;
      }
  return self->format->curve ? ACUITY_PRECISION_SINGLE : ACUITY_PRECISION_BY_BLOCK;
}

static gboolean
suits_one_pass (const Convolution *self)
{
  const AcuityRecipe *recipe = &self->recipe;

  return self->format->channels == 4 && !self->format->curve && !self->format->to_float
         && MAX (recipe->kernel_width, recipe->kernel_height) <= MAX_ONE_PASS_KERNEL
         && recipe->response != ACUITY_RESPONSE_HMAX && !has_edges_to_mend (recipe);
}

/* Whole blocks that make whole tiles of the layer, `wanted` pixels at least. */
static int
tile_length (int block, int wanted, int extent)
{
  int step = block == 1 ? ACUITY_LAYER_TILE : block;

  while (step % ACUITY_LAYER_TILE != 0 && step < extent)
    step += block;
  return acuity_round_up (MIN (wanted, extent), step);
}

static void
plan_for (AcuityWork *work, const AcuityJob *job)
{
  Convolution *self = (Convolution *)work;
  const AcuityBackend *backend = work->plan.backend;
  AcuityMethod method = method_for (self, backend);
  AcuityRect area = self->work.task->area;
  AcuityPlan *plan = &self->work.plan;
  /* A CPU's tile stays in its cache; a GPU's must outweigh the cost of a visit. Neither should be
   * mostly margins. */
  int width = MAX (backend->is_gpu ? 768 : 512, self->recipe.kernel_width / 2);
  int height = MAX (backend->is_gpu ? 768 : ACUITY_LAYER_TILE, self->recipe.kernel_height / 2);

  plan->band_height = 0;
  plan->compute = compute_tile;
  if (acuity_convolve_stages (backend)->filter_rgba && method.kind == ACUITY_METHOD_DIRECT
      && suits_one_pass (self))
    plan->compute = compute_rgba_tile;
  if (method.kind == ACUITY_METHOD_FFT)
    plan->blocks = acuity_method_blocks (&method);
  else
    {
      height = MAX (height, MIN (4 * self->recipe.kernel_height, 4096));
      plan->blocks = (AcuityRect){ area.width <= width ? area.x : 0,
                                   area.height <= height ? area.y : 0, 1, 1 };
      /* Small kernels wait for memory, and their margins cost little to take again. */
      if (plan->compute == compute_rgba_tile
          || (!backend->is_gpu && self->recipe.kernel_height <= 7))
        plan->band_height = 33;
    }
  plan->tile_width = tile_length (plan->blocks.width, width, area.width);
  plan->tile_height = tile_length (plan->blocks.height, height, area.height);

  g_clear_pointer (&self->correlator, acuity_correlator_free);
  self->correlator
      = acuity_correlator_new (backend, self->kernel->weights, method, precision_for (self));
}

static AcuityCost
cost_of (const Convolution *self)
{
  const AcuityRect area = self->work.task->area;
  const double planes = self->format->channels;

  return (AcuityCost){
    planes * method_for (self, acuity_cpu_backend ()).seconds,
    planes * method_for (self, acuity_cuda_backend ()).seconds,
    2.0 * area.width * area.height * acuity_format_transfer_bytes (self->format),
  };
}

static AcuityPadding
padding_for (AcuityBorder border)
{
  switch (border)
    {
    case ACUITY_BORDER_REPLICATE:
      return ACUITY_PAD_REPLICATE;
    case ACUITY_BORDER_MIRROR:
      return ACUITY_PAD_MIRROR;
    case ACUITY_BORDER_WRAP:
      return ACUITY_PAD_WRAP;
    default:
      return ACUITY_PAD_ZERO;
    }
}

static AcuityRecipe
recipe_for (const Convolution *self, const AcuityConvolveSettings *settings)
{
  const AcuityPreparedKernel *kernel = self->kernel;
  gboolean filters_alpha = kernel->averages && settings->response != ACUITY_RESPONSE_HMAX;
  AcuityAlphaRule alpha_rule = filters_alpha ? ACUITY_ALPHA_FILTER : ACUITY_ALPHA_KEEP;

  return (AcuityRecipe){
    .border = settings->border,
    .response = settings->response,
    .alpha_rule = self->format->has_alpha ? alpha_rule : ACUITY_ALPHA_NONE,
    .kernel_width = kernel->weights.taps.width,
    .kernel_height = kernel->weights.taps.height,
    .left = kernel->left,
    .top = kernel->top,
    .layer_width = self->input.surface->width,
    .layer_height = self->input.surface->height,
    .total = kernel->total,
    .negligible = ACUITY_NEGLIGIBLE_SUM * kernel->mass,
    /* Over the noise of the FFT that such a layer gets, and under anything that it can show. */
    .faintest_alpha = self->format->curve ? 1.0F / 512 : 1e-9F,
    .gain = (float)settings->gain,
    .offset = (float)settings->offset,
  };
}

/* ---- The description ---- */

GBytes *
acuity_convolve_facts_new (AcuityKernel *kernel)
{
  return g_bytes_new_with_free_func (kernel, sizeof *kernel, (GDestroyNotify)acuity_kernel_free,
                                     kernel);
}

static GBytes *
measure (const AcuityTask *task, const AcuityJob *job, GError **error)
{
  AcuityKernel *kernel = acuity_convolve_settings_kernel (
      task->settings, task->n_inputs > 1 && task->inputs[1].surface ? &task->inputs[1] : NULL,
      error);

  return kernel ? acuity_convolve_facts_new (kernel) : NULL;
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  Convolution *self = (Convolution *)work;
  const AcuityConvolveSettings *settings = self->settings = work->task->settings;
  const AcuityKernel *kernel = acuity_convolve_kernel (work->task->facts);
  const AcuityLayer *layer = work->task->inputs;

  self->kernel = acuity_prepared_kernel_new (kernel, settings->normalize, settings->flip, error);
  if (!self->kernel)
    return FALSE;
  self->format = acuity_work_format (work, layer->format, !layer->is_coverage, settings->space);
  self->input = (AcuityPlaced){ layer->surface, self->format };
  self->recipe = recipe_for (self, settings);
  work->plan = (AcuityPlan){
    .format = self->format,
    .inputs = &self->input,
    .n_inputs = 1,
    .margins = { self->kernel->left, self->kernel->top, kernel->width - 1 - self->kernel->left,
                 kernel->height - 1 - self->kernel->top },
    .padding = padding_for (settings->border),
    .scratch_bytes = scratch_bytes,
  };
  work->cost = cost_of (self);
  return !has_edges_to_mend (&self->recipe)
         || acuity_prepared_kernel_sum_areas (self->kernel, error);
}

static void
clear (AcuityWork *work)
{
  Convolution *self = (Convolution *)work;

  g_clear_pointer (&self->correlator, acuity_correlator_free);
  g_clear_pointer (&self->kernel, acuity_prepared_kernel_free);
}

const AcuityFilter acuity_convolve_filter = {
  .name = "convolve",
  .title = N_ ("Convolve"),
  .label = N_ ("_Convolve..."),
  .summary = N_ ("Convolve with any kernel, up to 4095 × 4095"),
  .help = N_ ("Blurs, sharpens or finds edges with a ready-made kernel, a typed matrix, a file or "
              "a layer, on the GPU or the processor."),
  .product = ACUITY_MAKES_PIXELS,
  .live_label = N_ ("Convolve (_Live)..."),
  .live_summary = N_ ("Convolve with any kernel, on the canvas and editable later"),
  .live_categories = "blur:generic",
  .params = acuity_convolve_params,
  .settings_size = sizeof (AcuityConvolveSettings),
  .measure = measure,
  .work_size = sizeof (Convolution),
  .prepare = prepare,
  .plan = plan_for,
  .clear = clear,
};
