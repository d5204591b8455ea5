/* From a method's estimate of the light to the picture. */
#include "core/filters/render/steps.h"

/* Of the blurs that follow the smoothing along edges. */
#define LAST_RADIUS 4

/* In two steps. */
static AcuityImage
smooth_along_edges (AcuityWorkspace *work, AcuityImage color, int reach)
{
  const int radius = 4;
  AcuityImage edges = acuity_workspace_take (work, ACUITY_EDGE_PLANES);
  AcuityImage halfway = acuity_workspace_take (work, 4);
  AcuityImage smooth = acuity_workspace_take (work, 4);

  work->stages->measure_edges (work->lane,
                               &(AcuityMapArgs){ acuity_workspace_area (work, reach + 1 + radius),
                                                 { color, work->estimate, work->variance },
                                                 edges });
  acuity_workspace_blur (work, edges, edges, 1.3F, radius, reach + 1);
  work->stages->follow_edges (
      work->lane,
      &(AcuityMapArgs){ acuity_workspace_area (work, reach + 1), { color, edges }, halfway });
  work->stages->follow_edges (
      work->lane,
      &(AcuityMapArgs){ acuity_workspace_area (work, reach), { halfway, edges }, smooth });
  return smooth;
}

static AcuityImage
compare_levels (AcuityWorkspace *work, AcuityImage before, AcuityImage after, int radius, int reach)
{
  AcuityImage levels = acuity_workspace_take (work, 4);

  work->stages->measure_levels (
      work->lane,
      &(AcuityMapArgs){ acuity_workspace_area (work, reach + radius), { before, after }, levels });
  acuity_workspace_blur (work, levels, levels, 0.7F * (float)radius, radius, reach);
  return levels;
}

void
acuity_render_match_level (AcuityWorkspace *work, int reach)
{
  AcuityImage levels
      = compare_levels (work, work->light, work->estimate, ACUITY_LEVEL_REACH, reach);

  work->stages->restore_level (work->lane, &(AcuityMapArgs){ acuity_workspace_area (work, reach),
                                                             { work->estimate, levels },
                                                             work->estimate });
  work->used -= levels.planes;
}

static void
calm_alpha (AcuityWorkspace *work, AcuityImage color)
{
  const int radius = 5;
  AcuityImage alpha = acuity_planes (work->features, ACUITY_FEATURE_ALPHA, 1);
  AcuityImage bends = acuity_workspace_take (work, 4);
  AcuityImage blurred = acuity_workspace_take (work, 4);

  work->stages->measure_alpha (
      work->lane, &(AcuityMapArgs){ acuity_workspace_area (work, radius), { alpha }, bends });
  acuity_workspace_blur (work, bends, bends, 2, radius, 0);
  acuity_workspace_blur (work, color, blurred, 1.5F, LAST_RADIUS, 0);
  work->stages->calm_alpha (work->lane,
                            &(AcuityMapArgs){ work->tile, { color, blurred, bends }, color });
}

void
acuity_render_finish (AcuityWorkspace *work, float share, AcuityImage result)
{
  int channels = work->passes.color.planes;
  AcuityImage jagged = acuity_workspace_take (work, 4);
  AcuityImage color;
  AcuityImage levels;

  work->stages->modulate (work->lane,
                          &(AcuityModulateArgs){ acuity_workspace_area (work, ACUITY_FINISH_REACH),
                                                 work->estimate, work->features, work->near_excess,
                                                 work->far_excess, jagged });
  color = smooth_along_edges (work, jagged, LAST_RADIUS);
  /* That rounds the corners off highlights, which can hold much of the picture's light. */
  levels = compare_levels (work, jagged, color, LAST_RADIUS, 0);
  if (acuity_has_alpha (channels))
    calm_alpha (work, color);
  work->stages->restore_level (work->lane,
                               &(AcuityMapArgs){ work->tile, { color, levels }, color });
  work->stages->deliver (work->lane, &(AcuityDeliverArgs){ work->tile, work->passes, color,
                                                           work->emission, share, result });
}
