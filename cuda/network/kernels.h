/* What the engine's kernels and their launchers share. */
#pragma once

#include "core/lib/network/stages.h"
#include "cuda/kernel.h"

/* A warp computes a patch of cells, for one set of columns. A cell is a pixel of the smaller
 * tensor. Columns are output channels; for NETWORK_UP, a set is 8 channels of each of the four
 * pixels. */
#define NETWORK_PATCH_WIDTH 16
#define NETWORK_PATCH_HEIGHT 8
#define NETWORK_BLOCKS 2 /* At once, on a multiprocessor. */
#define NETWORK_SET 32
#define NETWORK_WARPS 4
#define NETWORK_THREADS (32 * NETWORK_WARPS)

ACUITY_FORMULA int
network_sets (const AcuityNetworkLayer *layer)
{
  return acuity_divide_up (layer->outputs * (layer->kind == NETWORK_UP ? 4 : 1), NETWORK_SET);
}

/* The products that one output sums. */
ACUITY_FORMULA int
network_depth (const AcuityNetworkLayer *layer)
{
  return layer->inputs * (layer->kind == NETWORK_UP ? 1 : network_taps (layer));
}

typedef struct
{
  AcuityNetworkLayer layer; /* With its halves on the card. */
  uint16_t *to;
} AcuityNetworkArrangeArgs;
