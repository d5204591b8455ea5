#include "core/filters/stack/stack.h"

#include "core/error.h"
#include "core/filters/stack/facts.h"

/* Nanoseconds for a pixel of a layer, on a core and on the card. */
static const double costs[][2] = {
  [ACUITY_STACK_MEAN] = { 6, 0.05 },         [ACUITY_STACK_MEDIAN] = { 10, 0.1 },
  [ACUITY_STACK_CLIPPED_MEAN] = { 18, 0.2 }, [ACUITY_STACK_MINIMUM] = { 6, 0.05 },
  [ACUITY_STACK_MAXIMUM] = { 6, 0.05 },      [ACUITY_STACK_FOCUS] = { 60, 0.8 },
  [ACUITY_STACK_EXPOSURE] = { 110, 1.6 },    [ACUITY_STACK_BURST] = { 25, 0.4 },
  [ACUITY_STACK_HDR] = { 40, 0.6 },
};
#define BYTES_COST 2.0

typedef struct
{
  AcuityWork work;
  AcuityStackPass pass;
  AcuityConverter window;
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

/* The guided modes go by what the eye sees. Any space has the same extremes, so they need no
 * conversion. */
static AcuitySpace
choose_space (const AcuityStackSettings *settings, const Babl *format)
{
  if (settings->mode == ACUITY_STACK_MINIMUM || settings->mode == ACUITY_STACK_MAXIMUM)
    return acuity_stored_space (format);
  return acuity_stack_mode_is_guided (settings->mode) ? ACUITY_SPACE_PERCEPTUAL : settings->space;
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
      const AcuityRect place = acuity_surface_rect (input->surface, input->x, input->y);
      const AcuityRect read
          = pass->part.width > 0 ? acuity_rect_intersect (place, pass->part) : place;
      const double own = (double)read.width * read.height;

      pixels += i % 2 ? 0 : own;
      bytes += own * acuity_format_transfer_bytes (input->format);
    }
  return (AcuityCost){
    1e-9 * pixels * (acuity_stack_takes_bytes (pass) ? BYTES_COST : costs[mode][0]),
    1e-9 * pixels * costs[mode][1],
    bytes
        * (acuity_stack_mode_blends (mode)      ? 3
           : acuity_stack_mode_is_guided (mode) ? 1.5
                                                : 1),
  };
}

/* A depth map holds numbers, and a radiance map light. */
static AcuitySpace
choose_sink_space (const AcuityStackSettings *settings, const Babl *format)
{
  if (acuity_stack_result (settings) == ACUITY_STACK_DEPTH_MAP || settings->is_mask)
    return acuity_stored_space (format);
  return settings->mode == ACUITY_STACK_HDR ? ACUITY_SPACE_LINEAR : choose_space (settings, format);
}

/* The pyramids' grid counts from the corner, so that lies whole steps from the sink's. */
static AcuityRect
whole_picture (const AcuityStackSettings *settings, const AcuityLayer *sink)
{
  const AcuityRect own = acuity_surface_rect (sink->surface, sink->x, sink->y);
  const AcuityRect whole = settings->whole;

  if (whole.width == 0 || acuity_stack_mode_blends (settings->mode))
    return own;
  return acuity_rect_grow (whole,
                           (AcuityMargins){ acuity_modulo (whole.x - own.x, ACUITY_STACK_SCALE),
                                            acuity_modulo (whole.y - own.y, ACUITY_STACK_SCALE) });
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  static const AcuitySurface no_mask = { .any_thread = TRUE };
  Stack *self = (Stack *)work;
  const AcuityTask *task = work->task;
  const AcuityLayer *sink = &task->sink;
  const AcuitySpace space = choose_space (task->settings, sink->format);
  const AcuityRect whole = whole_picture (task->settings, sink);

  self->pass = (AcuityStackPass){
    { .format = acuity_work_format (work, sink->format, TRUE,
                                    choose_sink_space (task->settings, sink->format)),
      .inputs = self->inputs,
      .n_inputs = task->n_inputs,
      .padding = ACUITY_PAD_CLIP },
    task->settings,
    acuity_converter_init (&self->window, sink, whole, sink->format),
    whole.width > sink->surface->width || whole.height > sink->surface->height
        ? acuity_surface_rect (sink->surface, sink->x - whole.x, sink->y - whole.y)
        : (AcuityRect){ 0 },
    whole.x,
    whole.y,
    task->facts && g_bytes_get_size (task->facts) > 0 ? g_bytes_get_data (task->facts, NULL) : NULL,
    acuity_work_format (work, babl_format ("Y float"), TRUE, ACUITY_SPACE_LINEAR),
  };
  if (self->pass.settings->mode == ACUITY_STACK_FOCUS)
    self->pass.plain_bytes
        = acuity_work_format (work, babl_format ("Y u8"), TRUE, ACUITY_SPACE_LINEAR);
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
        layer->x - whole.x,
        layer->y - whole.y,
      };
    }
  work->cost = cost_of (&self->pass);
  return TRUE;
}

static GBytes *
measure (const AcuityTask *task, const AcuityJob *job, GError **error)
{
  const AcuityStackSettings *settings = task->settings;
  g_autoptr (GPtrArray) formats
      = g_ptr_array_new_with_free_func ((GDestroyNotify)acuity_format_free);
  g_autofree Stack *self = g_new0 (Stack, 1);
  AcuityJob quiet = *job;

  if (!acuity_stack_mode_is_guided (settings->mode)
      || (settings->mode == ACUITY_STACK_EXPOSURE && !settings->deghost))
    return g_bytes_new (NULL, 0);
  self->work = (AcuityWork){ .task = (AcuityTask *)task, .formats = formats };
  if (!prepare (&self->work, error))
    return NULL;
  self->pass.plan.backend = acuity_cpu_backend ();
  quiet.progress = NULL;
  quiet.tile_width = quiet.tile_height = 0;
  return settings->mode == ACUITY_STACK_FOCUS
             ? acuity_stack_measure_focus (&self->pass, &quiet, error)
             : acuity_stack_measure_links (&self->pass, &quiet, error);
}

static gboolean
stack (AcuityWork *work, const AcuityJob *job, GError **error)
{
  AcuityStackPass pass = ((const Stack *)work)->pass;
  const AcuityStackSettings *settings = pass.settings;

  pass.plan.backend = work->plan.backend;
  if (acuity_stack_result (settings) == ACUITY_STACK_DEPTH_MAP || settings->own_layer > 0)
    return acuity_stack_retouch (pass, job, error);
  if (settings->mode == ACUITY_STACK_BURST)
    return acuity_stack_burst (pass, job, error);
  if (settings->mode == ACUITY_STACK_HDR)
    return acuity_stack_radiance (pass, job, error);
  return acuity_stack_mode_blends (settings->mode) ? acuity_stack_blend (pass, job, error)
                                                   : acuity_stack_pointwise (pass, job, error);
}

const AcuityFilter acuity_stack_filter = {
  .name = "stack",
  .title = N_ ("Stack Layers"),
  .label = N_ ("_Stack Layers..."),
  .summary = N_ ("Merge a burst, a bracket or a focus series into one layer"),
  .help = N_ ("Makes a new layer from the selected ones: a burst with less noise, their sharpest "
              "parts, their best exposed, or a radiance map, all without ghosts; or their mean, "
              "median, sigma-clipped mean, minimum or maximum. Each pixel counts only the layers "
              "that cover it."),
  .product = ACUITY_MAKES_ONE_LAYER,
  .second_step = &acuity_widen_filter,
  .params = acuity_stack_params,
  .settings_size = sizeof (AcuityStackSettings),
  .measure = measure,
  .work_size = sizeof (Stack),
  .prepare = prepare,
  .compute = stack,
};
