/* Takes out of the colour what a regression must not see: texture, lamps and fireflies. */
#include "core/filters/render/steps.h"

static AcuityImage
take (AcuityWorkspace *work, int planes)
{
  return acuity_workspace_take (work, planes);
}

/* `emission` has its level as a fourth plane. */
static void
denoise_emission (AcuityWorkspace *work, AcuityImage emission)
{
  const float sigma = 2.3F;
  const int radius = 5;
  int mark = work->used;
  AcuityImage level = acuity_planes (emission, 3, 1);
  AcuityImage glow = take (work, 1);
  AcuityImage tallies = take (work, 4);
  AcuityImage shape = take (work, 2);
  AcuityImage room = take (work, 1);
  AcuityImage gifts = take (work, 3);

  acuity_workspace_blur (work, level, glow, 1.5F, 4, 3 * radius);
  work->stages->tally_emitters (
      work->lane,
      &(AcuityMapArgs){ acuity_workspace_area (work, 3 * radius), { level, glow }, tallies });
  acuity_workspace_blur (work, tallies, tallies, sigma, radius, 2 * radius);
  work->stages->shape_emitters (
      work->lane,
      &(AcuityMapArgs){ acuity_workspace_area (work, 2 * radius), { tallies, glow }, shape });
  acuity_workspace_blur (work, acuity_planes (shape, 0, 1), room, sigma, radius, radius);
  work->stages->collect_emission (
      work->lane,
      &(AcuityMapArgs){ acuity_workspace_area (work, radius), { emission, shape, room }, gifts });
  acuity_workspace_blur (work, gifts, gifts, sigma, radius, 0);
  work->stages->spread_emission (
      work->lane, &(AcuityMapArgs){ work->tile, { emission, shape, gifts }, work->emission });
  work->used = mark;
}

/* `gifts` is the near excess and then the far one. */
static void
clamp_fireflies (AcuityWorkspace *work, AcuityImage light, AcuityImage gifts, int reach)
{
  const int near_radius = 7;
  const int far_radius = ACUITY_MAX_BLUR_RADIUS;
  const int giving = ACUITY_FINISH_REACH + far_radius;
  AcuityImage excess = take (work, 3);
  AcuityImage tallies = take (work, 3);
  AcuityImage wide = take (work, 3);

  work->stages->clamp_fireflies (
      work->lane, &(AcuityClampArgs){ acuity_workspace_area (work, reach), work->passes, light,
                                      work->features, work->light, excess, tallies });
  acuity_workspace_blur (work, tallies, wide, ACUITY_FAR_EXCESS_SIGMA, far_radius, giving);
  acuity_workspace_blur (work, tallies, tallies, ACUITY_NEAR_EXCESS_SIGMA, near_radius, giving);
  work->stages->sort_fireflies (
      work->lane,
      &(AcuityMapArgs){ acuity_workspace_area (work, giving), { excess, tallies, wide }, gifts });
  acuity_workspace_blur (work, work->near_excess, work->near_excess, ACUITY_NEAR_EXCESS_SIGMA,
                         near_radius, ACUITY_FINISH_REACH);
  acuity_workspace_blur (work, work->far_excess, work->far_excess, ACUITY_FAR_EXCESS_SIGMA,
                         far_radius, ACUITY_FINISH_REACH);
}

void
acuity_render_prepare (AcuityWorkspace *work, int reach)
{
  AcuityImage gifts = take (work, 6);
  int mark;

  work->near_excess = acuity_planes (gifts, 0, 3);
  work->far_excess = acuity_planes (gifts, 3, 3);
  work->features = take (work, ACUITY_FEATURES);
  work->light = take (work, 3);
  work->emission = take (work, 3);
  mark = work->used;

  AcuityImage color = take (work, 3);
  AcuityImage albedo = take (work, 4);
  AcuityImage light = take (work, 3);
  AcuityImage emission = take (work, 4);

  work->stages->gather (work->lane,
                        &(AcuityGatherArgs){ acuity_workspace_area (work, reach + 6), work->passes,
                                             color, albedo, work->features });
  work->stages->split (work->lane,
                       &(AcuitySplitArgs){ acuity_workspace_area (work, reach + 2), color, albedo,
                                           work->features, light, emission });
  denoise_emission (work, emission);
  clamp_fireflies (work, light, gifts, reach);
  work->used = mark;
}
