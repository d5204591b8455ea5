/* What a focus merge offers besides its picture: the depth map, and each layer with a mask. */
#include "core/filters/stack/screen.h"

typedef struct
{
  AcuityStackScreen screen;
  AcuityImage result, mask;
} Work;

static Work
work_take (const AcuityStackPass *pass, AcuityStackRoom *room)
{
  Work work = { acuity_stack_screen_take (pass, room, room->tile) };

  work.result = acuity_stack_take (room, 0, 0, pass->plan.format->channels);
  work.mask = acuity_stack_take (room, 0, 0, 1);
  return work;
}

static void
chart_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const AcuityStackPass *pass = (const AcuityStackPass *)plan;
  AcuityStackRoom room = acuity_stack_room (lane, tile->rect);
  const Work work = work_take (pass, &room);

  acuity_stack_stages (plan->backend)
      ->chart (lane, &(AcuityStackChartArgs){ work.result, acuity_stack_screen_depth (&work.screen),
                                              1.0F / (float)(pass->facts->count - 1),
                                              pass->settings->own_layer - 1 });
  acuity_stack_pack (pass, lane, work.result, tile);
}

/* The mean of one sample is its colour, or 0 where it has none. */
static void
copy_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const AcuityStackPass *pass = (const AcuityStackPass *)plan;
  const AcuityStackStages *stages = acuity_stack_stages (plan->backend);
  AcuityStackRoom room = acuity_stack_room (lane, tile->rect);
  const Work work = work_take (pass, &room);
  AcuityStackSampleArgs args
      = { work.result,
          acuity_stack_unpack (pass, lane, tile->pieces, 0, room.tile, &work.result, &work.mask) };

  acuity_stack_screen_layer (&work.screen, pass->settings->own_layer - 1, &args.source);
  stages->sample (lane, &args);
  stages->combine (lane,
                   &(AcuityStackCombineArgs){ work.result, work.result, 1, ACUITY_STACK_MEAN });
  acuity_stack_pack (pass, lane, work.result, tile);
}

ACUITY_STACK_DEFINE_SCRATCH_BYTES (work_take)

gboolean
acuity_stack_retouch (AcuityStackPass pass, const AcuityJob *job, GError **error)
{
  const gboolean copies = pass.settings->own_layer > 0 && !pass.settings->is_mask;

  if (copies)
    pass.plan.inputs += (gsize)2 * (pass.settings->own_layer - 1);
  pass.plan.n_inputs = copies ? 2 : 0;
  pass.plan.scratch_bytes = scratch_bytes;
  pass.plan.compute = copies ? copy_tile : chart_tile;
  return acuity_stack_pass_run_on_levels (&pass, job, error);
}
