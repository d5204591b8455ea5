/* The render denoiser's stages on the card. */
#include "core/filters/render/stages.h"
#include "cuda/render/kernels.h"
#include "cuda/stream.h"

static void
launch (AcuityLane *lane, const char *kernel, AcuityRect area, const void *args)
{
  AcuityGrid grid = acuity_grid_over (area.width, area.height, ACUITY_RENDER_BLOCK_WIDTH,
                                      ACUITY_RENDER_BLOCK_HEIGHT);

  if (acuity_lane_poll (lane))
    acuity_cuda_launch (lane, kernel, grid, ACUITY_RENDER_THREADS, args);
}

#define DEFINE_STAGE(name, Args, weight)                                                           \
  static void run_##name (AcuityLane *lane, const Args *args)                                      \
  {                                                                                                \
    launch (lane, "render.render_" #name, args->area, args);                                       \
  }

ACUITY_RENDER_STAGES (DEFINE_STAGE)

void
acuity_render_fill_cuda (AcuityRenderStages *stages)
{
  *stages = (AcuityRenderStages){ ACUITY_RENDER_STAGES (ACUITY_STAGE_ENTRY) };
}
