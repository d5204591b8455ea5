/* A thread's share of a warp's patch: in each row two cells, 8 apart, and one group of channels.
 * That is how the tensor cores leave their sums, given the order of the weights. */
#pragma once

#include "cuda/network/kernels.h"

#define PATCH_ROWS NETWORK_PATCH_HEIGHT
#define GROUP NETWORK_CARD_GROUP

struct Patch
{
  int x, y; /* The first cell of the warp. */
  int set;
  int lane, column, quarter; /* This thread's: 0 to 31, 0 to 7, and 0 to 3. */
  float sums[PATCH_ROWS][2][GROUP];
};

/* `strip` counts sets and then patches along a row. False for a patch outside the area. */
static __device__ __forceinline__ bool
place_patch (const AcuityNetworkStep &step, int strip, int row, Patch &patch)
{
  const AcuityRect cells = step.layer.kind == NETWORK_UP ? network_halve (step.area) : step.area;
  const int sets = network_sets (&step.layer);

  patch.x = cells.x + strip / sets * NETWORK_PATCH_WIDTH;
  patch.y = cells.y + row * PATCH_ROWS;
  patch.set = strip % sets;
  patch.lane = (int)threadIdx.x % 32;
  patch.column = patch.lane / 4;
  patch.quarter = patch.lane % 4;
  return network_holds (cells, patch.x, patch.y);
}

/* Calls `visit` with the place and the sums of each of the thread's outputs that is wanted. */
template <typename Visit>
static __device__ __forceinline__ void
for_outputs (const AcuityNetworkStep &step, Patch &patch, Visit visit)
{
  const bool is_up = step.layer.kind == NETWORK_UP;
  const int scale = is_up ? 2 : 1;
  const int group = is_up ? patch.set : 4 * patch.set + patch.quarter;
  const int x = scale * (patch.x + patch.column) + (is_up ? patch.quarter % 2 : 0);
  const int y = scale * patch.y + (is_up ? patch.quarter / 2 : 0);
  uint4 *corner = network_group (&step.to, group, x, y);

  if (group * GROUP >= step.layer.outputs)
    return;
  ACUITY_UNROLL
  for (int row = 0; row < PATCH_ROWS; row++)
    {
      ACUITY_UNROLL
      for (int half = 0; half < 2; half++)
        if (network_holds (step.area, x + scale * 8 * half, y + scale * row))
          visit (corner[(ptrdiff_t)scale * (row * step.to.rect.width + 8 * half)], row, half);
    }
}

/* The loads are all under way before the first is used. */
static __device__ __forceinline__ void
start_sums (const AcuityNetworkStep &step, Patch &patch)
{
  uint4 held[PATCH_ROWS][2] = {};

  if (step.layer.flags & NETWORK_ADD)
    for_outputs (step, patch, [&] (const uint4 &at, int row, int half) { held[row][half] = at; });
  ACUITY_UNROLL
  for (int i = 0; i < 2 * PATCH_ROWS; i++)
    network_widen_group (held[i / 2][i % 2], patch.sums[i / 2][i % 2]);
}

static __device__ __forceinline__ void
store_sums (const AcuityNetworkStep &step, Patch &patch)
{
  const float least = step.layer.flags & NETWORK_RELU ? 0 : -NETWORK_LARGEST;

  for_outputs (step, patch, [&] (uint4 &at, int row, int half) {
    at = network_narrow_group (patch.sums[row][half], least);
  });
}

/* The thread's inputs of one group, for the tap at (dx, dy) from cells that lie `scale` apart. */
static __device__ __forceinline__ void
load_inputs (const AcuityNetworkStep &step, const Patch &patch, int group, int scale, int dx,
             int dy, uint4 (&inputs)[PATCH_ROWS][2])
{
  const int x = scale * (patch.x + patch.column) + dx;
  const int y = scale * patch.y + dy;
  const uint4 *corner = network_group (&step.from, group, x, y);

  ACUITY_UNROLL
  for (int i = 0; i < 2 * PATCH_ROWS; i++)
    inputs[i / 2][i % 2]
        = network_holds (step.known, x + scale * 8 * (i % 2), y + scale * (i / 2))
              ? __ldg (corner + (ptrdiff_t)scale * (i / 2 * step.from.rect.width + 8 * (i % 2)))
              : uint4{};
}

/* One weight, by its set and its column in that, and by its place among the taps and inputs. */
static __device__ __forceinline__ uint16_t
stored_weight (const AcuityNetworkLayer &layer, int set, int column, int depth)
{
  int output = set * NETWORK_SET + column;

  if (layer.kind == NETWORK_UP)
    {
      depth += column / GROUP * layer.inputs;
      output = set * GROUP + column % GROUP;
    }
  return output < layer.outputs ? layer.halves[depth * layer.outputs + output] : 0;
}
