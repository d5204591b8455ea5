#include "core/filters/convolve/convolve.h"

#include "core/cpu/cpu.h"
#include "core/device.h"
#include "core/filters/convolve/correlator.h"
#include "core/filters/convolve/weights.h"

/* Over the bus and back, and the fixed cost of a visit, for a modest machine. */
#define BUS_BYTES_PER_SECOND 6e9
#define GPU_VISIT_SECONDS 5e-4

/* Past this size, the waits for memory that one pass saves are a small part of the time. */
#define MAX_ONE_PASS_KERNEL 11

struct AcuityConvolution
{
  AcuityPlan plan; /* First, so that the tiler's callbacks can cast it back. */
  AcuityConvolveTarget target;
  AcuityDevice device;
  AcuityFormat *format;
  AcuityPreparedKernel *kernel;
  AcuityRecipe recipe;
  AcuityCorrelator *correlator;
};

/* ---- One tile ---- */

static gboolean
has_edges_to_mend (const AcuityRecipe *recipe)
{
  return recipe->border == ACUITY_BORDER_CLEAN || recipe->border == ACUITY_BORDER_MEAN
         || (recipe->border == ACUITY_BORDER_ZERO && recipe->alpha_rule == ACUITY_ALPHA_KEEP);
}

static gboolean
reaches_outside (const AcuityConvolution *self, AcuityRect tile)
{
  AcuityRect padded = acuity_rect_grow (tile, self->plan.margins);
  AcuityRect inside = acuity_rect_intersect (
      padded, (AcuityRect){ 0, 0, self->target.width, self->target.height });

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
mend_edges (const AcuityConvolution *self, AcuityLane *lane, const AcuityImage *input,
            AcuityRect tile, const AcuityImage *sums)
{
  AcuityEdges edges = { self->recipe, tile.x, tile.y, *sums, *input };
  guint mark = acuity_lane_mark (lane);

  if (self->recipe.border != ACUITY_BORDER_ZERO)
    edges.plain_sums = sum_windows (lane, input, ACUITY_TERM_VALUE, tile, input->planes);
  lane->backend->convolve.mend_edges (lane, &edges, self->kernel->summed_area);
  acuity_lane_rewind (lane, mark);
}

static AcuityImage
compute_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityImage *input, AcuityRect tile)
{
  const AcuityConvolution *self = (const AcuityConvolution *)plan;
  AcuityImage sums = acuity_lane_image (lane, tile.width, tile.height, input->planes);
  AcuityFinish finish = { self->recipe, sums, *input };

  acuity_correlator_apply (self->correlator, lane, input, tile.x, tile.y, &sums);
  if (has_edges_to_mend (&self->recipe) && reaches_outside (self, tile))
    mend_edges (self, lane, input, tile, &sums);
  if (self->recipe.response == ACUITY_RESPONSE_HMAX)
    finish.energy = sum_windows (lane, input, ACUITY_TERM_SQUARE, tile,
                                 input->planes - self->format->has_alpha);
  lane->backend->convolve.finish (lane, &finish);
  return sums;
}

static void
compute_rgba_tile (const AcuityPlan *plan, AcuityLane *lane, AcuityPixels input,
                   AcuityPixels output, AcuityRect tile)
{
  const AcuityConvolution *self = (const AcuityConvolution *)plan;

  lane->backend->convolve.filter_rgba (lane,
                                       &(AcuityRgbaPass){ self->recipe, self->kernel->weights.taps,
                                                          input, output, tile.width, tile.height });
}

static gsize
scratch_bytes (const AcuityPlan *plan, int width, int height)
{
  const AcuityConvolution *self = (const AcuityConvolution *)plan;
  int planes = self->format->channels;
  gsize tile = acuity_image_bytes (width, height, planes);
  gsize bytes = tile + acuity_correlator_scratch_bytes (self->correlator, width, height, planes);

  if (has_edges_to_mend (&self->recipe) || self->recipe.response == ACUITY_RESPONSE_HMAX)
    bytes += tile + acuity_image_bytes (width, height + self->recipe.kernel_height - 1, planes);
  return bytes;
}

/* ---- The plan ---- */

static AcuityMethod
method_for (const AcuityConvolution *self, const AcuityBackend *backend)
{
  const AcuityWeights *weights = &self->kernel->weights;

  return acuity_method_choose (&backend->convolve, self->target.method, weights->taps.width,
                               weights->taps.height, weights->row != NULL, self->target.area);
}

/* Hmax and `clean` divide by what may be small, and the FFT's noise would grow with it. */
static AcuityPrecision
precision_for (const AcuityConvolution *self)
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
suits_one_pass (const AcuityConvolution *self)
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
plan_for (AcuityConvolution *self, const AcuityBackend *backend)
{
  AcuityMethod method = method_for (self, backend);
  AcuityRect area = self->target.area;
  AcuityPlan *plan = &self->plan;
  /* A CPU's tile stays in its cache; a GPU's must outweigh the cost of a visit. Neither should be
   * mostly margins. */
  int width = MAX (backend->is_gpu ? 768 : 512, self->recipe.kernel_width / 2);
  int height = MAX (backend->is_gpu ? 768 : ACUITY_LAYER_TILE, self->recipe.kernel_height / 2);

  plan->backend = backend;
  plan->band_height = 0;
  plan->compute_stored = NULL;
  if (backend->convolve.filter_rgba && method.kind == ACUITY_METHOD_DIRECT && suits_one_pass (self))
    plan->compute_stored = compute_rgba_tile;
  if (method.kind == ACUITY_METHOD_FFT)
    plan->blocks = acuity_method_blocks (&method);
  else
    {
      height = MAX (height, MIN (4 * self->recipe.kernel_height, 4096));
      plan->blocks = (AcuityRect){ area.width <= width ? area.x : 0,
                                   area.height <= height ? area.y : 0, 1, 1 };
      /* Small kernels wait for memory, and their margins cost little to take again. */
      if (plan->compute_stored || (!backend->is_gpu && self->recipe.kernel_height <= 7))
        plan->band_height = 33;
    }
  plan->tile_width = tile_length (plan->blocks.width, width, area.width);
  plan->tile_height = tile_length (plan->blocks.height, height, area.height);

  g_clear_pointer (&self->correlator, acuity_correlator_free);
  self->correlator
      = acuity_correlator_new (backend, self->kernel->weights, method, precision_for (self));
}

static const AcuityBackend *
choose_backend (const AcuityConvolution *self)
{
  const AcuityConvolveTarget *target = &self->target;
  double planes = self->format->channels;
  double bytes = (double)target->area.width * target->area.height
                 * (double)acuity_format_transfer_bytes (self->format);
  double cpu_seconds;
  double gpu_seconds;

  if (target->backend)
    return target->backend;
  cpu_seconds = planes * method_for (self, acuity_cpu_backend ()).seconds / target->threads;
  gpu_seconds = planes * method_for (self, target->gpu).seconds;
  gpu_seconds += GPU_VISIT_SECONDS + 2.0 * bytes / BUS_BYTES_PER_SECOND;
  return acuity_device_choose (self->device, target->gpu, cpu_seconds, gpu_seconds);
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
recipe_for (const AcuityConvolution *self, const AcuityConvolveSettings *settings)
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
    .layer_width = self->target.width,
    .layer_height = self->target.height,
    .total = kernel->total,
    .negligible = ACUITY_NEGLIGIBLE_SUM * kernel->mass,
    /* Over the noise of the FFT that such a layer gets, and under anything that it can show. */
    .faintest_alpha = self->format->curve ? 1.0F / 512 : 1e-9F,
    .gain = (float)settings->gain,
    .offset = (float)settings->offset,
  };
}

AcuityConvolution *
acuity_convolution_new (const AcuityKernel *kernel, const AcuityConvolveSettings *settings,
                        const AcuityConvolveTarget *target, GError **error)
{
  AcuityPreparedKernel *prepared
      = acuity_prepared_kernel_new (kernel, settings->normalize, settings->flip, error);
  AcuityConvolution *self;

  if (!prepared)
    return NULL;
  self = g_new0 (AcuityConvolution, 1);
  self->kernel = prepared;
  self->device = settings->device;
  self->format
      = acuity_format_new_for (target->format, !target->is_coverage, (AcuitySpace)settings->space);
  self->target = *target;
  if (target->area.width == 0)
    self->target.area = (AcuityRect){ 0, 0, target->width, target->height };
  self->recipe = recipe_for (self, settings);
  if (has_edges_to_mend (&self->recipe))
    acuity_prepared_kernel_sum_areas (prepared);

  self->plan = (AcuityPlan){
    .format = self->format,
    .margins = { prepared->left, prepared->top, kernel->width - 1 - prepared->left,
                 kernel->height - 1 - prepared->top },
    .padding = padding_for (settings->border),
    .scratch_bytes = scratch_bytes,
    .compute = compute_tile,
  };
  plan_for (self, choose_backend (self));
  return self;
}

void
acuity_convolution_free (AcuityConvolution *convolution)
{
  acuity_correlator_free (convolution->correlator);
  acuity_prepared_kernel_free (convolution->kernel);
  acuity_format_free (convolution->format);
  g_free (convolution);
}

const AcuityPlan *
acuity_convolution_get_plan (const AcuityConvolution *convolution)
{
  return &convolution->plan;
}

/* ---- A run ---- */

typedef struct
{
  AcuityConvolution *convolution;
  const AcuitySurface *source, *sink;
  const AcuityRect *rects;
  int n_rects;
  const AcuityJob *job;
} Run;

static gboolean
attempt (const AcuityBackend *backend, gpointer data, GError **error)
{
  const Run *run = data;

  if (backend != run->convolution->plan.backend)
    plan_for (run->convolution, backend);
  return acuity_tiler_run (&run->convolution->plan, run->source, run->sink, run->rects,
                           run->n_rects, run->job, error);
}

gboolean
acuity_convolution_run (AcuityConvolution *convolution, const AcuitySurface *source,
                        const AcuitySurface *sink, const AcuityRect *rects, int n_rects,
                        AcuityJob *job, GError **error)
{
  Run run = { convolution, source, sink, rects, n_rects, job };

  return acuity_device_run (convolution->device, convolution->plan.backend, attempt, &run, job,
                            error);
}
