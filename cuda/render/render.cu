/* The render denoiser's formulas, with a thread for each place. Neighbouring threads read nearly
 * the same samples, so the cache does what shared memory would. */
#include "core/filters/render/formulas/all.h"
#include "cuda/render/kernels.h"

#define RENDER_KERNEL(name, Args, weight)                                                          \
  ACUITY_KERNEL (render_##name, Args, ACUITY_RENDER_THREADS, (weight) == ACUITY_HEAVIEST ? 2 : 3)  \
  {                                                                                                \
    const int width = ACUITY_RENDER_BLOCK_WIDTH;                                                   \
    const int x = (int)(blockIdx.x * width + threadIdx.x % width);                                 \
    const int y = (int)(blockIdx.y * ACUITY_RENDER_BLOCK_HEIGHT + threadIdx.x / width);            \
                                                                                                   \
    if (x < args.area.width && y < args.area.height)                                               \
      acuity_render_##name (&args, args.area.x + x, args.area.y + y);                              \
  }

ACUITY_RENDER_STAGES (RENDER_KERNEL)
