/* The sums in plain floats, for cards without tensor cores. */
#pragma once

#include "cuda/network/patch.h"

static __device__ __forceinline__ uint16_t
arranged_weight (const AcuityNetworkLayer &layer, int set, int place)
{
  return stored_weight (layer, set, place % NETWORK_SET, place / NETWORK_SET);
}

static __device__ __forceinline__ void
add_group (const uint4 (&inputs)[PATCH_ROWS][2], const uint4 *weights, Patch &patch)
{
  float factors[GROUP][GROUP];

  ACUITY_UNROLL
  for (ptrdiff_t k = 0; k < GROUP; k++)
    network_widen_group (__ldg (weights + 4 * k), factors[k]);
  ACUITY_UNROLL
  for (int i = 0; i < 2 * PATCH_ROWS; i++)
    {
      const uint4 &input = inputs[i / 2][i % 2];
      float values[GROUP];

      network_widen_group (input, values);
      ACUITY_UNROLL
      for (int k = 0; k < GROUP; k++)
        {
          ACUITY_UNROLL
          for (int c = 0; c < GROUP; c++)
            patch.sums[i / 2][i % 2][c] += values[k] * factors[k][c];
        }
    }
}

static __device__ __forceinline__ void
sum_pointwise (const AcuityNetworkStep &step, Patch &patch)
{
  const int kind = step.layer.kind;
  const int side = kind == NETWORK_WIDE ? 3 : kind == NETWORK_DOWN ? 2 : 1;
  const uint4 *weights = (const uint4 *)step.weights
                         + (size_t)4 * patch.set * network_depth (&step.layer) + patch.quarter;

  start_sums (step, patch);
  for (int tap = 0; tap < side * side; tap++)
    for (int group = 0; group < step.layer.inputs / GROUP; group++, weights += NETWORK_SET)
      {
        uint4 inputs[PATCH_ROWS][2];

        load_inputs (step, patch, group, side == 2 ? 2 : 1, tap % side - side / 3,
                     tap / side - side / 3, inputs);
        add_group (inputs, weights, patch);
      }
}

static __device__ __forceinline__ void
sum_wide (const AcuityNetworkStep &step, Patch &patch)
{
  sum_pointwise (step, patch);
}
