/* Each regression's weights come from the one before, and the last three, of
 * different widths, are blended by what each leaves unexplained. */
#include "core/filters/render/steps.h"

#define GUIDE_RADIUS 4
#define ERROR_RADIUS 6
/* The patches' estimate is good already, and its texture must be heeded closely. */
#define PATCH_VARIANCE_GAIN 0.03F

static int
wide_radius (int radius)
{
  return radius * 3 / 2;
}

static int
reach_for (int radius, gboolean has_albedo)
{
  int refining = 2 * GUIDE_RADIUS + 2 * ACUITY_VARIANCE_REACH + ACUITY_FEATURE_ESTIMATE_REACH;

  return ERROR_RADIUS + 2 * wide_radius (radius)
         + (has_albedo ? refining : ACUITY_PATCH_ESTIMATE_REACH);
}

/* Sets the variance too. Returns the guide for the wider regressions. */
static AcuityImage
make_guides (AcuityWorkspace *work, AcuityImage first, int reach)
{
  static const AcuityRegression refinement
      = { GUIDE_RADIUS,  2, .sigma = 2.6F, .tolerance = 1.3F, .ridge = 0.05F, .albedo = 0.7F,
          .normal = 0.7F };
  int refined_reach = reach + ACUITY_VARIANCE_REACH;
  int sample_reach = refined_reach + 2 * GUIDE_RADIUS;
  AcuityImage refined = acuity_workspace_take (work, 3);

  if (work->passes.albedo.planes == 0)
    {
      acuity_render_estimate_first (work, first, reach);
      acuity_render_estimate_variance (work, (AcuityImage){ 0 }, PATCH_VARIANCE_GAIN, reach);
      return first;
    }
  acuity_render_estimate_first (work, first, sample_reach + ACUITY_VARIANCE_REACH);
  acuity_render_estimate_variance (work, first, 1.3F, sample_reach);
  acuity_render_regress (work, &refinement, first, refined, refined_reach);
  acuity_render_estimate_variance (work, refined, 1, reach);
  return refined;
}

static void
run (AcuityWorkspace *work, int reach)
{
  float radius = (float)work->radius;
  /* Texture that no albedo explains needs windows closer together. */
  int closer = work->passes.albedo.planes == 0;
  /* Radius, stride, sigma, tolerance, ridge, and the weights of albedo and normals. */
  const AcuityRegression sharp = { 2, 2 - closer, 3, 0.26F, 0.08F, 0.7F, 3 };
  const AcuityRegression usual = { work->radius, 3 - closer, radius, 0.35F, 0.08F, 0.7F, 1.9F };
  const AcuityRegression wide
      = { wide_radius (work->radius), 4, 1.6F * radius, 0.7F, 0.04F, 0.7F, 1.9F };
  int mark = work->used;
  int fit_reach = reach + ERROR_RADIUS;
  AcuityImage first = acuity_workspace_take (work, 3);
  AcuityImage guide = make_guides (work, first, fit_reach + 2 * wide.radius);
  AcuityBlendArgs blend = { acuity_workspace_area (work, fit_reach), work->light, work->variance,
                            .main = work->estimate, .result = work->estimate };

  blend.most_misfit = 3.5F / (work->passes.albedo.planes > 0 ? 1 : PATCH_VARIANCE_GAIN);
  blend.sharp = acuity_workspace_take (work, 3);
  blend.wide = acuity_workspace_take (work, 3);
  acuity_render_regress (work, &sharp, first, blend.sharp, fit_reach);
  acuity_render_regress (work, &usual, guide, blend.main, fit_reach);
  acuity_render_regress (work, &wide, guide, blend.wide, fit_reach);

  blend.errors = acuity_workspace_take (work, ACUITY_MISFIT_PLANES);
  work->stages->measure_errors (work->lane, &blend);
  acuity_workspace_blur (work, blend.errors, blend.errors, 3, ERROR_RADIUS, reach);
  blend.area = acuity_workspace_area (work, reach);
  work->stages->blend (work->lane, &blend);
  work->used = mark;
}

const AcuityRenderMethodSteps acuity_render_collaborative
    = { 64, reach_for, run, .cpu_seconds = 2.2, .gpu_seconds = 0.01 };
