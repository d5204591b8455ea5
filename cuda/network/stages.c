/* The engine's stages on the card. */
#include "cuda/network/kernels.h"
#include "cuda/stream.h"

static int
square (const AcuityNetworkLayer *layer)
{
  return 1;
}

static size_t
arranged_bytes (const AcuityNetworkLayer *layer)
{
  return sizeof (guint16) * NETWORK_SET * network_sets (layer) * network_depth (layer);
}

static void
arrange (AcuityLane *lane, const AcuityNetworkLayer *layer, void *to)
{
  const guint mark = acuity_lane_mark (lane);
  AcuityNetworkArrangeArgs args = { *layer, to };

  args.layer.halves = acuity_cuda_upload (lane, layer->halves,
                                          sizeof (guint16) * network_taps (layer) * layer->inputs
                                              * layer->outputs);
  acuity_cuda_launch (
      lane, "network.network_arrange",
      (AcuityGrid){ network_depth (layer) * NETWORK_SET / ACUITY_THREADS, network_sets (layer), 1 },
      ACUITY_THREADS, &args);
  acuity_lane_rewind (lane, mark);
}

static size_t
spare_bytes (const AcuityNetworkLayer *layer)
{
  return 0;
}

/* The warps of a 3 x 3 layer's block share their weights, and those of another's their pixels. */
static void
launch (AcuityLane *lane, const AcuityNetworkStep *step)
{
  const AcuityRect cells = step->layer.kind == NETWORK_UP ? network_halve (step->area) : step->area;
  const AcuityGrid patches
      = acuity_grid_over (cells.width, cells.height, NETWORK_PATCH_WIDTH, NETWORK_PATCH_HEIGHT);
  const int sets = network_sets (&step->layer);

  if (step->layer.kind == NETWORK_WIDE)
    acuity_cuda_launch (
        lane, "network.network_wide",
        (AcuityGrid){ sets * patches.x, acuity_divide_up (patches.y, NETWORK_WARPS), 1 },
        NETWORK_THREADS, step);
  else
    acuity_cuda_launch (
        lane, "network.network_pointwise",
        (AcuityGrid){ acuity_divide_up (sets * patches.x, NETWORK_WARPS), patches.y, 1 },
        NETWORK_THREADS, step);
}

static void
convolve (AcuityLane *lane, const AcuityNetworkStep *step, void *spare)
{
  const int places = step->layer.kind == NETWORK_WIDE ? 8192 : 32768;
  AcuityNetworkStep band = *step;

  for (AcuityRect rest = step->area; acuity_cuda_next_band (&rest, places, &band.area);)
    launch (lane, &band);
}

void
acuity_network_fill_cuda (AcuityNetworkStages *stages)
{
  *stages = (AcuityNetworkStages){ sizeof (guint16), square,      arranged_bytes,
                                   arrange,          spare_bytes, convolve };
}
