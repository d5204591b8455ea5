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

/* The thread's pixels of one group in a tensor, `scale` apart from (x, y) on. */
struct Pixels
{
  uint4 *first;
  int across, down; /* Vectors from one to the next. */
  unsigned rows[2]; /* For each of the two columns, a bit for each row that lies in `rect`. */

  __device__ __forceinline__ bool
  has (int i) const
  {
    return rows[i % 2] >> (i / 2) & 1;
  }

  __device__ __forceinline__ uint4 &
  at (int i) const
  {
    return first[i / 2 * down + i % 2 * across];
  }
};

static __device__ __forceinline__ Pixels
find_pixels (const AcuityTensor &tensor, AcuityRect rect, int group, int scale, int x, int y)
{
  const int shift = scale - 1;
  const int top = acuity_max (rect.y - y + shift, 0) >> shift;
  const int bottom
      = acuity_min (acuity_max (rect.y + rect.height - y + shift, 0) >> shift, PATCH_ROWS);
  const unsigned rows
      = group * GROUP < tensor.channels ? (1U << bottom) - (1U << acuity_min (top, bottom)) : 0;

  return { network_group (&tensor, group, x, y),
           8 * scale,
           tensor.rect.width * scale,
           { network_holds (rect, x, rect.y) ? rows : 0,
             network_holds (rect, x + 8 * scale, rect.y) ? rows : 0 } };
}

static __device__ __forceinline__ Pixels
find_outputs (const AcuityNetworkStep &step, const Patch &patch)
{
  const int x = patch.x + patch.column;

  if (step.layer.kind == NETWORK_UP)
    return find_pixels (step.to, step.area, patch.set, 2, 2 * x + patch.quarter % 2,
                        2 * patch.y + patch.quarter / 2);
  return find_pixels (step.to, step.area, 4 * patch.set + patch.quarter, 1, x, patch.y);
}

/* The loads are all under way before the first is used. */
static __device__ __forceinline__ void
load_pixels (const Pixels &pixels, uint4 (&values)[PATCH_ROWS][2])
{
  ACUITY_UNROLL
  for (int i = 0; i < 2 * PATCH_ROWS; i++)
    values[i / 2][i % 2] = pixels.has (i) ? pixels.at (i) : uint4{};
}

static __device__ __forceinline__ void
start_sums (const AcuityNetworkStep &step, Patch &patch)
{
  uint4 held[PATCH_ROWS][2];

  if (!(step.layer.flags & NETWORK_ADD))
    return;
  load_pixels (find_outputs (step, patch), held);
  ACUITY_UNROLL
  for (int i = 0; i < 2 * PATCH_ROWS; i++)
    network_widen_group (held[i / 2][i % 2], patch.sums[i / 2][i % 2]);
}

static __device__ __forceinline__ void
store_sums (const AcuityNetworkStep &step, const Patch &patch)
{
  const Pixels outputs = find_outputs (step, patch);

  ACUITY_UNROLL
  for (int i = 0; i < 2 * PATCH_ROWS; i++)
    {
      const uint4 group
          = network_narrow_group (patch.sums[i / 2][i % 2], step.layer.flags & NETWORK_RELU);

      if (outputs.has (i))
        outputs.at (i) = group;
    }
}

/* The thread's inputs of one group, for the tap at (dx, dy) from cells that lie `scale` apart. */
static __device__ __forceinline__ void
load_inputs (const AcuityNetworkStep &step, const Patch &patch, int group, int scale, int dx,
             int dy, uint4 (&inputs)[PATCH_ROWS][2])
{
  load_pixels (find_pixels (step.from, step.known, group, scale,
                            scale * (patch.x + patch.column) + dx, scale * patch.y + dy),
               inputs);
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
