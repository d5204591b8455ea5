/* The reference, plus the mean of what the other layers have over it that is only noise. */
#include "core/filters/stack/agree.h"

#define MARGIN ACUITY_STACK_AGREE_MARGIN

typedef struct
{
  AcuityStackAgreement agreement;
  AcuityImage mask, guide, noise, tones, noises;
} Work;

static Work
work_take (const AcuityStackPass *pass, AcuityStackRoom *room)
{
  const int colors = acuity_stack_colors (pass);
  Work work = { acuity_stack_agreement_take (pass, room) };

  work.mask = acuity_stack_take (room, 0, MARGIN, 1);
  work.guide = acuity_stack_take (room, 0, MARGIN, colors + 1);
  work.noise = acuity_stack_take (room, 0, MARGIN, colors);
  work.tones = acuity_stack_take_tables (room);
  work.noises = acuity_stack_take_tables (room);
  return work;
}

static void
merge_tile (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const AcuityStackPass *pass = (const AcuityStackPass *)plan;
  const AcuityStackStages *stages = acuity_stack_stages (plan->backend);
  const AcuityStackLink *links = pass->facts->links;
  AcuityStackRoom room = acuity_stack_room (lane, tile->rect);
  const Work work = work_take (pass, &room);
  AcuityStackDifferArgs args
      = { work.agreement.levels[0], work.guide, work.noise,
          .noises = acuity_stack_load_tables (pass, lane, links, work.noises) };
  AcuityImage result;

  acuity_stack_agreement_start (&work.agreement);
  for (const AcuityStackLink *link = links; link < links + pass->facts->count; link++)
    {
      args.is_first = link == links;
      if (!args.is_first && !acuity_stack_has_piece (tile->pieces, link->layer))
        continue;
      args.source
          = acuity_stack_unpack (pass, lane, tile->pieces, link->layer,
                                 acuity_stack_tile_at (&room, 0, MARGIN), &args.to, &work.mask);
      args.tones = link->has_tones ? acuity_stack_load_tables (pass, lane, link, work.tones)
                                   : (AcuityStackTables){ { NULL } };
      stages->differ (lane, &args);
      if (args.is_first)
        continue;
      acuity_stack_agreement_weigh (&work.agreement, links->limits);
      acuity_stack_agreement_admit (&work.agreement);
    }
  result = acuity_stack_agreement_finish (&work.agreement);
  stages->restore (
      lane, &(AcuityStackRestoreArgs){ result, acuity_stack_trim (&room, work.guide, 0, 0),
                                       acuity_stack_trim (&room, work.noise, 0, 0), result });
  acuity_stack_pack (pass, lane, result, tile);
}

ACUITY_STACK_DEFINE_SCRATCH_BYTES (work_take)

gboolean
acuity_stack_burst (AcuityStackPass pass, const AcuityJob *job, GError **error)
{
  pass.plan.margins = acuity_margins_all (MARGIN);
  pass.plan.scratch_bytes = scratch_bytes;
  pass.plan.compute = merge_tile;
  return acuity_stack_pass_run_on_levels (&pass, job, error);
}
