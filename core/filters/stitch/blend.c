/* Burt and Adelson's (1983) blend, by the stages of Stack Layers: each band of a frame counts by
 * its say, blurred as much as that band is. */
#include "core/filters/stitch/blend.h"

#include <float.h>

#define LEVELS ACUITY_STACK_LEVELS
#define MARGIN ACUITY_STACK_MARGIN

AcuityRect
acuity_blend_area (AcuityRect tile)
{
  return acuity_rect_widen (tile, MARGIN (0));
}

AcuityBlend
acuity_blend_new (AcuityLane *lane, AcuityRect tile, int colors)
{
  AcuityBlend blend = { acuity_stack_room (lane, tile) };
  AcuityStackRoom *room = &blend.room;
  const AcuityStackStages *stages = lane ? acuity_stack_stages (lane->backend) : NULL;

  blend.pasted = acuity_stack_take (room, 0, MARGIN (0), colors + 2);
  for (int level = 0; level <= LEVELS; level++)
    {
      const int margin = acuity_stack_sums_margin (level);

      blend.levels[level]
          = acuity_stack_take (room, level, MARGIN (level), ACUITY_LEVEL_COLOR + colors);
      if (level > 0)
        blend.straight[level] = acuity_stack_take (room, level, MARGIN (level), colors + 1);
      if (level < LEVELS)
        blend.detail[level] = acuity_stack_take (room, level, margin + 2, colors + 2);
      blend.sums[level] = acuity_stack_take (room, level, margin, colors + 1);
      blend.blended[level] = acuity_stack_take (room, level, margin, colors + 1);
      if (lane)
        stages->clear (lane, &(AcuityStackClearArgs){ blend.sums[level] });
    }
  if (lane)
    stages->clear (lane, &(AcuityStackClearArgs){ blend.pasted });
  return blend;
}

void
acuity_blend_paste (const AcuityBlend *blend, const AcuityPart *part, AcuityImage pixels)
{
  AcuityLane *lane = blend->room.lane;
  const guint mark = acuity_lane_mark (lane);

  acuity_stitch_stages (lane->backend)
      ->paste (lane, &(AcuityStitchFrameArgs){ blend->pasted, pixels,
                                               .say = acuity_part_say (part, lane) });
  acuity_lane_rewind (lane, mark);
}

static void
add_band (const AcuityBlend *blend, int level)
{
  const AcuityStackRoom *room = &blend->room;
  const AcuityStackStages *stages = acuity_stack_stages (room->lane->backend);
  const int margin = acuity_stack_sums_margin (level);
  const AcuityImage coarser
      = acuity_stack_trim (room, blend->straight[level + 1], level + 1, margin / 2 + 2);

  stages->reduce (room->lane,
                  &(AcuityStackReduceArgs){ blend->levels[level + 1], blend->straight[level + 1],
                                            blend->levels[level] });
  stages->detail (room->lane, &(AcuityStackDetailArgs){
                                  blend->detail[level],
                                  acuity_stack_trim (room, blend->levels[level], level, margin + 2),
                                  coarser, acuity_stack_last_plane (coarser) });
  stages->add (room->lane, &(AcuityStackAddArgs){
                               blend->sums[level], blend->detail[level],
                               acuity_stack_trim (room, blend->levels[level], level, margin) });
}

void
acuity_blend_add (const AcuityBlend *blend, const AcuityPart *part, AcuityImage pixels)
{
  AcuityLane *lane = blend->room.lane;
  const guint mark = acuity_lane_mark (lane);
  const AcuityImage top = acuity_stack_trim (&blend->room, blend->levels[LEVELS], LEVELS,
                                             acuity_stack_sums_margin (LEVELS));

  acuity_stitch_stages (lane->backend)
      ->seed (lane, &(AcuityStitchFrameArgs){ blend->levels[0], pixels, blend->pasted,
                                              acuity_part_say (part, lane) });
  acuity_lane_rewind (lane, mark);
  for (int level = 0; level < LEVELS; level++)
    add_band (blend, level);
  acuity_stack_stages (lane->backend)
      ->admit (lane, &(AcuityStackAdmitArgs){
                         blend->sums[LEVELS],
                         acuity_planes (top, ACUITY_LEVEL_COLOR, top.planes - ACUITY_LEVEL_COLOR),
                         acuity_planes (top, ACUITY_LEVEL_COVERAGE, 1),
                         acuity_planes (top, ACUITY_LEVEL_WEIGHT, 1), TRUE });
}

AcuityImage
acuity_blend_finish (const AcuityBlend *blend)
{
  const AcuityStackRoom *room = &blend->room;

  for (int level = LEVELS; level >= 0; level--)
    {
      AcuityStackCollapseArgs args
          = { blend->blended[level], blend->sums[level], .lowest = -FLT_MAX, .highest = FLT_MAX };

      if (level < LEVELS)
        args.coarser = acuity_stack_trim (room, blend->blended[level + 1], level + 1,
                                          acuity_stack_sums_margin (level) / 2 + 1);
      if (level == 0)
        args.alpha = acuity_stack_trim (room, acuity_stack_last_plane (blend->pasted), 0, 0);
      acuity_stack_stages (room->lane->backend)->collapse (room->lane, &args);
    }
  return blend->blended[0];
}
