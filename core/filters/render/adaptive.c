/* The adaptive method: one regression for each pixel, with a bandwidth of its own. */
#include "core/filters/render/steps.h"

static int
reach_for (int radius, gboolean has_albedo)
{
  return 1 + radius + ACUITY_VARIANCE_REACH
         + (has_albedo ? ACUITY_FEATURE_ESTIMATE_REACH : ACUITY_PATCH_ESTIMATE_REACH);
}

static void
run (AcuityWorkspace *work, int reach)
{
  int mark = work->used;
  int sample_reach = reach + 1 + work->radius;
  AcuityAdaptArgs args = { acuity_workspace_area (work, reach + 1),
                           work->layer,
                           work->radius,
                           .light = work->light,
                           .features = work->features,
                           .variance = work->variance,
                           .result = work->estimate };

  args.estimate = acuity_workspace_take (work, 3);
  acuity_render_estimate_first (work, args.estimate, sample_reach + ACUITY_VARIANCE_REACH);
  acuity_render_estimate_variance (work, args.estimate,
                                   work->passes.albedo.planes > 0 ? 1.3F : 0.1F, sample_reach);

  args.feature_noise = acuity_workspace_take (work, 3);
  args.transform = acuity_workspace_take (work, ACUITY_DIRECTIONS * ACUITY_AXES);
  args.bandwidth = acuity_workspace_take (work, 1);
  acuity_window_half_widths (work->radius, args.half_widths);
  work->stages->measure_features (work->lane,
                                  &(AcuityMapArgs){ acuity_workspace_area (work, sample_reach),
                                                    { work->features },
                                                    args.feature_noise });
  work->stages->reduce_features (work->lane, &args);
  work->stages->scale_directions (work->lane, &args);
  work->stages->choose_bandwidth (work->lane, &args);
  args.area = acuity_workspace_area (work, reach);
  work->stages->fit_adaptively (work->lane, &args);
  work->used = mark;
}

const AcuityRenderMethodSteps acuity_render_adaptive
    = { 85, reach_for, run, .cpu_seconds = 18, .gpu_seconds = 0.03 };
