#include "core/filters/stack/stack.h"

typedef struct
{
  AcuityWork work;
  AcuityPlaced input;
} Widener;

static void
widen_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const AcuityPixels from = tile->pieces[0].pixels;
  const int count = tile->rect.width * babl_format_get_n_components (plan->format->stored);

  for (int y = 0; y < tile->rect.height; y++)
    {
      const guint8 *restrict bytes = from.data + y * from.stride;
      guint16 *restrict words = (gpointer)(tile->output.data + y * tile->output.stride);

      for (int i = 0; i < count; i++)
        words[i] = 257 * bytes[i];
    }
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  const AcuityLayer *layer = work->task->inputs;

  ((Widener *)work)->input
      = (AcuityPlaced){ layer->surface,
                        acuity_work_format (work, layer->format, TRUE, ACUITY_SPACE_PERCEPTUAL) };
  work->plan.format
      = acuity_work_format (work, work->task->sink.format, TRUE, ACUITY_SPACE_PERCEPTUAL);
  return TRUE;
}

static gsize
no_scratch (const AcuityPlan *plan, int width, int height)
{
  return 0;
}

static void
plan_tiles (AcuityWork *work, const AcuityJob *job)
{
  work->plan = (AcuityPlan){ acuity_cpu_backend (),       work->plan.format,
                             &((Widener *)work)->input,   1,
                             .padding = ACUITY_PAD_NONE,  .blocks = { 0, 0, 128, 64 },
                             .tile_width = 512,           .tile_height = 64,
                             .scratch_bytes = no_scratch, .compute = widen_tile };
}

const AcuityFilter acuity_widen_filter = {
  .name = "widen",
  .params = acuity_stack_params,
  .settings_size = sizeof (AcuityStackSettings),
  .work_size = sizeof (Widener),
  .prepare = prepare,
  .plan = plan_tiles,
};
