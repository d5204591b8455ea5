/* One collaborative regression over a tile, and the estimates that both methods start from. */
#include "core/filters/render/steps.h"

/* This holds a tile's models at a stride of 3. Closer windows are fitted in bands. */
#define MODEL_STORE_PLANES 11
#define VECTOR 16 /* The most floats in one, on any processor. */

static AcuityWindows
lay_windows (const AcuityWorkspace *work, const AcuityRegression *regression)
{
  int stride = regression->stride;
  AcuityWindows windows = {
    .radius = regression->radius,
    .stride = stride,
    .compares_patches = regression->compares_patches,
    .shift_x = acuity_modulo (-work->layer.x, stride),
    .shift_y = acuity_modulo (-work->layer.y, stride),
    .hand_size = ACUITY_RENDER_PITCH / stride / VECTOR * VECTOR,
    .per_pixel = 0.5F / (regression->sigma * regression->sigma),
    .per_albedo = regression->albedo,
    .per_normal = regression->normal,
  };

  for (int dx = -windows.radius; dx <= windows.radius; dx++)
    {
      int hand = acuity_modulo (dx, stride);

      windows.offsets[ACUITY_MAX_WINDOW_RADIUS + dx]
          = hand * windows.hand_size + (dx - hand) / stride;
    }
  acuity_window_half_widths (windows.radius, windows.half_widths);
  return windows;
}

/* The places of a deal that hold these pixels. */
static AcuityRect
dealt_area (const AcuityWindows *windows, AcuityRect pixels)
{
  int first = (pixels.x + windows->shift_x) / windows->stride;
  int end = acuity_divide_up (pixels.x + pixels.width + windows->shift_x, windows->stride);

  return (AcuityRect){ first, pixels.y * windows->stride, end - first,
                       pixels.height * windows->stride };
}

/* The columns and rows of the windows that cover any of these pixels. */
static AcuityRect
covering_windows (const AcuityWindows *windows, AcuityRect pixels)
{
  int left = pixels.x + windows->shift_x - windows->radius;
  int top = pixels.y + windows->shift_y - windows->radius;
  int column = acuity_divide_up (left, windows->stride);
  int row = acuity_divide_up (top, windows->stride);

  return (AcuityRect){
    column, row,
    acuity_divide_up (left + pixels.width + 2 * windows->radius, windows->stride) - column,
    acuity_divide_up (top + pixels.height + 2 * windows->radius, windows->stride) - row
  };
}

/* As many rows of `planes` as fit in the memory of `room` planes. */
static AcuityImage
take_interleaved (AcuityWorkspace *work, int room, int planes)
{
  AcuityImage image = acuity_workspace_take (work, room);

  return (AcuityImage){ image.data,
                        image.width,
                        image.height * room / planes,
                        planes,
                        (gsize)planes * ACUITY_RENDER_PITCH,
                        ACUITY_RENDER_PITCH };
}

void
acuity_render_regress (AcuityWorkspace *work, const AcuityRegression *regression, AcuityImage guide,
                       AcuityImage result, int reach)
{
  int mark = work->used;
  int sample_reach
      = reach + 2 * regression->radius + (regression->compares_patches ? ACUITY_PATCH_RADIUS : 0);
  AcuityRect pixels = acuity_workspace_area (work, reach);
  AcuityRegressArgs args = { .windows = lay_windows (work, regression), .result = result };

  int bands;

  args.samples = take_interleaved (work, ACUITY_SAMPLE_PLANES, ACUITY_SAMPLE_PLANES);
  work->stages->deal (
      work->lane,
      &(AcuityDealArgs){ dealt_area (&args.windows, acuity_workspace_area (work, sample_reach)),
                         args.windows, work->layer, work->light, work->features, guide,
                         work->variance, 3 * regression->tolerance * regression->tolerance,
                         regression->ridge, args.samples });

  args.models = take_interleaved (work, MODEL_STORE_PLANES, ACUITY_MODEL_PLANES);
  bands = acuity_divide_up (pixels.height,
                            args.models.height * regression->stride - 2 * regression->radius);
  for (int i = 0; i < bands; i++)
    {
      int top = i * pixels.height / bands;
      AcuityRect band
          = { pixels.x, pixels.y + top, pixels.width, (i + 1) * pixels.height / bands - top };

      args.area = covering_windows (&args.windows, band);
      args.first_model_row = args.area.y;
      work->stages->fit (work->lane, &args);
      args.area = dealt_area (&args.windows, band);
      work->stages->predict (work->lane, &args);
    }
  work->used = mark;
}

void
acuity_render_estimate_variance (AcuityWorkspace *work, AcuityImage estimate, float gain, int reach)
{
  const int radius = ACUITY_VARIANCE_REACH - 1;
  AcuityImage energies
      = acuity_workspace_take (work, ACUITY_ENERGY_REPORTED + (work->passes.variance.planes > 0));

  work->stages->measure_residual (
      work->lane, &(AcuityResidualArgs){ acuity_workspace_area (work, reach + radius), work->passes,
                                         work->light, estimate, work->features, energies });
  acuity_workspace_blur (work, energies, energies, 2, radius, reach);
  work->stages->take_variance (work->lane,
                               &(AcuityVarianceArgs){ acuity_workspace_area (work, reach), energies,
                                                      work->variance, gain * work->noise_gain });
  work->used -= energies.planes;
}

void
acuity_render_estimate_first (AcuityWorkspace *work, AcuityImage estimate, int reach)
{
  static const AcuityRegression by_features
      = { 3, 2, .sigma = 1.5F, .ridge = 0.1F, .albedo = 2, .normal = 2 };
  static const AcuityRegression by_patches
      = { 4, 1, .sigma = 4, .tolerance = 0.45F, .ridge = 1, .normal = 2, .compares_patches = TRUE };
  const AcuityImage none = { 0 };

  /* Without an albedo, only the light itself can tell texture from noise. */
  if (work->passes.albedo.planes > 0)
    acuity_render_regress (work, &by_features, none, estimate, reach);
  else
    {
      acuity_render_estimate_variance (work, none, 1 / 1.5F,
                                       reach + 2 * by_patches.radius + ACUITY_PATCH_RADIUS);
      acuity_render_regress (work, &by_patches, work->light, estimate, reach);
    }
}
