#include "core/filters/stack/stack.h"

#include "core/error.h"
#include "core/filters/stack/pieces.h"

/* Nanoseconds for a pixel of a layer, on a core and on the card. */
static const double costs[][2] = {
  [ACUITY_STACK_MEAN] = { 6, 0.05 },         [ACUITY_STACK_MEDIAN] = { 10, 0.1 },
  [ACUITY_STACK_CLIPPED_MEAN] = { 18, 0.2 }, [ACUITY_STACK_MINIMUM] = { 6, 0.05 },
  [ACUITY_STACK_MAXIMUM] = { 6, 0.05 },      [ACUITY_STACK_FOCUS] = { 60, 0.8 },
  [ACUITY_STACK_EXPOSURE] = { 60, 0.8 },
};
#define BYTES_COST 2.0

typedef struct
{
  AcuityWork work;
  AcuityStackPass pass;
  AcuityPlaced inputs[2 * ACUITY_STACK_MAX_LAYERS];
} Stack;

ACUITY_DEFINE_STAGES (AcuityStackStages, stack)

gboolean
acuity_stack_check (AcuityStackMode mode, int n_layers, int width, int height, GError **error)
{
  if (n_layers < 2)
    return acuity_refuse (error, _ ("Stacking needs at least two layers on the canvas. Select "
                                    "them, or their group, in the Layers dialog."));
  if (n_layers > ACUITY_STACK_MAX_LAYERS)
    return acuity_refuse (error, _ ("%d layers are too many to stack at once; the limit is %d."),
                          n_layers, ACUITY_STACK_MAX_LAYERS);
  if (acuity_stack_mode_blends (mode) && 1e-6 * width * height > ACUITY_STACK_MAX_BLEND_MEGAPIXELS)
    return acuity_refuse (
        error, _ ("%d × %d pixels are too many for this mode; the limit is %d megapixels."), width,
        height, ACUITY_STACK_MAX_BLEND_MEGAPIXELS);
  return TRUE;
}

/* Blends go by what the eye sees. Any space has the same extremes, so they need no conversion. */
static AcuitySpace
choose_space (const AcuityStackSettings *settings, const Babl *format)
{
  if (settings->mode == ACUITY_STACK_MINIMUM || settings->mode == ACUITY_STACK_MAXIMUM)
    return acuity_stored_space (format);
  return acuity_stack_mode_blends (settings->mode) ? ACUITY_SPACE_PERCEPTUAL : settings->space;
}

/* A blend's tiles are read twice, and its details go to the host and back. */
static AcuityCost
cost_of (const AcuityStackPass *pass)
{
  const AcuityStackMode mode = pass->settings->mode;
  double pixels = 0;
  double bytes = 0;

  for (int i = 0; i < pass->plan.n_inputs; i++)
    {
      const AcuityPlaced *input = &pass->plan.inputs[i];
      double own = (double)input->surface->width * input->surface->height;

      pixels += i % 2 ? 0 : own;
      bytes += own * acuity_format_transfer_bytes (input->format);
    }
  return (AcuityCost){
    1e-9 * pixels * (acuity_stack_takes_bytes (pass) ? BYTES_COST : costs[mode][0]),
    1e-9 * pixels * costs[mode][1],
    bytes * (acuity_stack_mode_blends (mode) ? 3 : 1),
  };
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  static const AcuitySurface no_mask = { .any_thread = TRUE };
  Stack *self = (Stack *)work;
  const AcuityTask *task = work->task;
  const AcuityLayer *sink = &task->sink;
  const AcuitySpace space = choose_space (task->settings, sink->format);

  self->pass = (AcuityStackPass){
    { .format = acuity_work_format (work, sink->format, TRUE, space),
      .inputs = self->inputs,
      .n_inputs = task->n_inputs,
      .padding = ACUITY_PAD_CLIP },
    task->settings,
    sink->surface,
  };
  if (!acuity_stack_check (self->pass.settings->mode, task->n_inputs / 2, sink->surface->width,
                           sink->surface->height, error))
    return FALSE;
  for (int i = 0; i < task->n_inputs; i++)
    {
      const AcuityLayer *layer = &task->inputs[i - i % 2];
      const AcuityLayer *own = task->inputs[i].surface ? &task->inputs[i] : layer;

      self->inputs[i] = (AcuityPlaced){
        task->inputs[i].surface ? own->surface : &no_mask,
        acuity_work_format (work, own->format, TRUE, own == layer ? space : ACUITY_SPACE_LINEAR),
        layer->x - sink->x,
        layer->y - sink->y,
      };
    }
  work->cost = cost_of (&self->pass);
  return TRUE;
}

static gboolean
stack (AcuityWork *work, const AcuityJob *job, GError **error)
{
  AcuityStackPass pass = ((const Stack *)work)->pass;

  pass.plan.backend = work->plan.backend;
  return acuity_stack_mode_blends (pass.settings->mode) ? acuity_stack_blend (pass, job, error)
                                                        : acuity_stack_pointwise (pass, job, error);
}

const AcuityFilter acuity_stack_filter = {
  .name = "stack",
  .title = N_ ("Stack Layers"),
  .label = N_ ("_Stack Layers..."),
  .summary = N_ ("Merge a burst, a bracket or a focus series into one layer"),
  .help = N_ ("Makes a new layer from the selected ones: their mean, median, sigma-clipped mean, "
              "minimum or maximum, their sharpest parts, or their best exposed. Each pixel counts "
              "only the layers that cover it."),
  .product = ACUITY_MAKES_ONE_LAYER,
  .second_step = &acuity_widen_filter,
  .params = acuity_stack_params,
  .settings_size = sizeof (AcuityStackSettings),
  .work_size = sizeof (Stack),
  .prepare = prepare,
  .compute = stack,
};
