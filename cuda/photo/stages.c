/* The photo denoiser's stages on the card. */
#include "core/filters/photo/stages.h"
#include "cuda/photo/kernels.h"
#include "cuda/stream.h"

/* The sums hold up to 512 units, so no estimate loses more than 8 deviations. */
#define UNITS_PER_DEVIATION 64

#define FOR_MEMBERS(groups, kernel)                                                                \
  ((groups).search.members == 32   ? kernel "_32"                                                  \
   : (groups).search.members == 16 ? kernel "_16"                                                  \
                                   : kernel "_8")

#define DEFINE_STAGE(name, Args) ACUITY_DEFINE_PIXEL_LAUNCH (name, Args, "photo.photo_run_" #name)

PHOTO_PIXEL_STAGES (DEFINE_STAGE)

static void
match (AcuityLane *lane, const AcuityImage *guide, const AcuityPhotoGroups *groups)
{
  AcuityGrid grid
      = acuity_grid_over (groups->columns, groups->rows, PHOTO_MATCH_COLUMNS, PHOTO_MATCH_ROWS);

  if (acuity_lane_poll (lane))
    acuity_cuda_launch (lane, FOR_MEMBERS (*groups, "photo.photo_match"), grid, PHOTO_MATCH_THREADS,
                        &(AcuityPhotoMatchArgs){ *guide, *groups });
}

static void
collaborate (AcuityLane *lane, const AcuityPhotoFilter *filter, const AcuityPhotoTable *table)
{
  guint mark = acuity_lane_mark (lane);
  AcuityPhotoFilterArgs args = { *filter, .unit = table->deviation / UNITS_PER_DEVIATION };
  gsize bytes = filter->noisy.plane_size * sizeof *args.sums;
  AcuityImage area = { .width = filter->area.width, .height = filter->area.height };

  args.sums = acuity_lane_scratch (lane, bytes);
  args.variances = acuity_cuda_upload (lane, table->variance, sizeof table->variance);
  args.unit = MAX (args.unit, 1e-12F);
  acuity_cuda_clear (lane, args.sums, bytes);
  acuity_cuda_launch (lane,
                      filter->pilot.data ? FOR_MEMBERS (filter->groups, "photo.photo_wiener")
                                         : FOR_MEMBERS (filter->groups, "photo.photo_threshold"),
                      (AcuityGrid){ filter->groups.columns, filter->groups.rows, 1 },
                      PHOTO_BLOCK_AREA, &args);
  acuity_cuda_launch_for_pixels (lane, "photo.photo_subtract_noise", &area, &args);
  acuity_lane_rewind (lane, mark);
}

void
acuity_photo_fill_cuda (AcuityPhotoStages *stages)
{
  *stages = (AcuityPhotoStages){ .match = match,
                                 .collaborate = collaborate,
                                 PHOTO_PIXEL_STAGES (ACUITY_STAGE_ENTRY) };
}
