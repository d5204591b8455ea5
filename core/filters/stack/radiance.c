/* A bracket's linear light: each layer over its exposure, weighted by that exposure, and by how far
 * it is from clipping. */
#include "core/filters/stack/supply.h"

#include <float.h>

typedef struct
{
  AcuityStackSupply supply;
  AcuityImage sums, tables;
} Work;

static Work
work_take (const AcuityStackPass *pass, AcuityStackRoom *room, const AcuityPiece *pieces)
{
  Work work = { acuity_stack_supply_take (pass, room, pieces, 0) };

  work.sums = acuity_stack_take (room, 0, 0, acuity_stack_colors (pass) + 2);
  work.tables = acuity_stack_take_tables (room);
  return work;
}

static void
merge_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const AcuityStackPass *pass = (const AcuityStackPass *)plan;
  const AcuityStackStages *stages = acuity_stack_stages (plan->backend);
  AcuityStackRoom room = acuity_stack_room (lane, tile->rect);
  Work work = work_take (pass, &room, tile->pieces);
  const AcuityImage result = acuity_planes (work.sums, 0, acuity_stack_colors (pass) + 1);

  stages->clear (lane, &(AcuityStackClearArgs){ work.sums });
  for (int turn = 0; turn < pass->facts->count; turn++)
    {
      const AcuityStackLink *link = &pass->facts->links[turn];
      const float exposure = link->exposure;
      /* Between the best weights for shot noise and for read noise. Where every layer is clipped,
       * the darkest wins. */
      AcuityStackRadiateArgs args
          = { work.sums, .white = link->white, .gain = pass->facts->middle_exposure / exposure,
              .weight = exposure * sqrtf (exposure), .clipped_weight = 1e-4F / powf (exposure, 3) };

      if (!acuity_stack_supply_get (&work.supply, turn, &args.source))
        continue;
      args.tables = acuity_stack_load_tables (pass, lane, link, work.tables);
      stages->radiate (lane, &args);
    }
  stages->collapse (lane, &(AcuityStackCollapseArgs){ result, result,
                                                      .alpha = acuity_stack_last_plane (work.sums),
                                                      -FLT_MAX, FLT_MAX });
  acuity_stack_pack (pass, lane, result, tile);
}

ACUITY_STACK_DEFINE_SCRATCH_BYTES (work_take, NULL)

gboolean
acuity_stack_radiance (AcuityStackPass pass, const AcuityJob *job, GError **error)
{
  pass.plan.margins = acuity_margins_all (acuity_stack_supply_margin (&pass, 0));
  pass.plan.scratch_bytes = scratch_bytes;
  pass.plan.compute = merge_tile;
  return acuity_stack_pass_run_on_levels (&pass, job, error);
}
