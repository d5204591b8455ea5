/* The render denoiser's stages on the card. */
#include "core/filters/render/stages.h"
#include "cuda/render/kernels.h"
#include "cuda/stream.h"

/* `area` is that in `args`, and changes. */
static void
launch (AcuityLane *lane, const char *kernel, int weight, AcuityRect *area, const void *args)
{
  const int places = weight == ACUITY_LIGHT ? 1 << 20 : 4096;

  for (AcuityRect rest = *area;
       acuity_cuda_next_band (&rest, places, area) && acuity_lane_poll (lane);)
    acuity_cuda_launch (lane, kernel,
                        acuity_grid_over (area->width, area->height, ACUITY_RENDER_BLOCK_WIDTH,
                                          ACUITY_RENDER_BLOCK_HEIGHT),
                        ACUITY_RENDER_THREADS, args);
}

#define DEFINE_STAGE(name, Args, weight)                                                           \
  static void run_##name (AcuityLane *lane, const Args *args)                                      \
  {                                                                                                \
    Args band = *args;                                                                             \
                                                                                                   \
    launch (lane, "render.render_" #name, weight, &band.area, &band);                              \
  }

ACUITY_RENDER_STAGES (DEFINE_STAGE)

void
acuity_render_fill_cuda (AcuityRenderStages *stages)
{
  *stages = (AcuityRenderStages){ ACUITY_RENDER_STAGES (ACUITY_STAGE_ENTRY) };
}
