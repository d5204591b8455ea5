/* The sums by mma.sync, of halves into floats. One instruction multiplies a row of 16 cells by 16
 * inputs and 8 columns. Weights go from the cache straight into registers, in the order in which
 * the instruction takes them. Warps never wait for each other. */
#pragma once

#include "cuda/network/patch.h"

/* A stride of the weights is 16 inputs by a set: two vectors for each thread. */
struct Stride
{
  uint4 halves[2];
};

static __device__ __forceinline__ uint16_t
arranged_weight (const AcuityNetworkLayer &layer, int set, int place)
{
  const int stride = place / 512;
  const int lane = place / 8 % 32;
  const int pair = place / 256 % 2 * 2 + place / 4 % 2; /* Which of the four instructions. */
  const int word = place / 2 % 2;
  const int column = lane / 8 * GROUP + 2 * pair + lane / 4 % 2;
  /* 3 x 3 goes by inputs, then across, then down. The others read a whole group in each thread,
   * which serves two strides. */
  const int depth = layer.kind == NETWORK_WIDE
                        ? (stride % 3 * 3 + stride / 3 % 3) * layer.inputs + stride / 9 * 16
                              + 8 * word + lane % 4 * 2
                        : stride / 2 * 32 + lane % 4 * GROUP + stride % 2 * 4 + 2 * word;

  return stored_weight (layer, set, column, depth + place % 2);
}

static __device__ __forceinline__ const uint4 *
first_stride (const AcuityNetworkStep &step, const Patch &patch)
{
  return (const uint4 *)step.weights + (size_t)4 * patch.set * network_depth (&step.layer)
         + patch.lane;
}

template <int count>
static __device__ __forceinline__ void
load_strides (const uint4 *&weights, Stride (&strides)[count])
{
  ACUITY_UNROLL
  for (int i = 0; i < 2 * count; i++, weights += 32)
    strides[i / 2].halves[i % 2] = __ldg (weights);
}

static __device__ __forceinline__ void
multiply (uint4 cells, uint32_t first, uint32_t second, float *near, float *far)
{
#if __CUDA_ARCH__ >= 800
  asm volatile ("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+f"(near[0]), "+f"(near[1]), "+f"(far[0]), "+f"(far[1])
                : "r"(cells.x), "r"(cells.y), "r"(cells.z), "r"(cells.w), "r"(first), "r"(second));
#else
  asm volatile ("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
                " {%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"
                "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32"
                " {%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
                : "+f"(near[0]), "+f"(near[1]), "+f"(far[0]), "+f"(far[1])
                : "r"(cells.x), "r"(cells.y), "r"(cells.z), "r"(cells.w), "r"(first), "r"(second));
#endif
}

static __device__ __forceinline__ void
add_row (uint4 cells, const Stride &stride, float (&sums)[2][GROUP])
{
  ACUITY_UNROLL
  for (int i = 0; i < 2; i++)
    {
      multiply (cells, stride.halves[i].x, stride.halves[i].y, sums[0] + 4 * i, sums[1] + 4 * i);
      multiply (cells, stride.halves[i].z, stride.halves[i].w, sums[0] + 4 * i + 2,
                sums[1] + 4 * i + 2);
    }
}

static __device__ __forceinline__ void
sum_pointwise (const AcuityNetworkStep &step, Patch &patch)
{
  const int side = step.layer.kind == NETWORK_DOWN ? 2 : 1;
  const uint4 *weights = first_stride (step, patch);

  start_sums (step, patch);
  for (int tap = 0; tap < side * side; tap++)
    for (int group = 0; group < step.layer.inputs / GROUP; group += 4)
      {
        uint4 inputs[PATCH_ROWS][2];
        Stride strides[2];

        load_strides (weights, strides);
        load_inputs (step, patch, group + patch.quarter, side, tap % 2, tap / 2, inputs);
        ACUITY_UNROLL
        for (int row = 0; row < PATCH_ROWS; row++)
          {
            const uint4 &near = inputs[row][0];
            const uint4 &far = inputs[row][1];

            add_row ({ near.x, far.x, near.y, far.y }, strides[0], patch.sums[row]);
            add_row ({ near.z, far.z, near.w, far.w }, strides[1], patch.sums[row]);
          }
      }
}

/* ---- 3 x 3 ---- */

/* A warp keeps two groups of its patch and the pixels around it in shared memory, and fetches the
 * next two meanwhile. */
#define HALO_WIDTH (NETWORK_PATCH_WIDTH + 2)
#define HALO_AREA (HALO_WIDTH * (PATCH_ROWS + 2))
#define FETCHES ((HALO_AREA + 31) / 32)

/* `places` are the thread's pixels in a group, or -1 for those that count as 0. */
static __device__ __forceinline__ void
fetch (const uint4 *from, size_t group_size, const int (&places)[FETCHES], int lane, uint4 *to)
{
  ACUITY_UNROLL
  for (int i = 0; i < 2 * FETCHES; i++)
    if (lane + i / 2 * 32 < HALO_AREA)
      {
        const uint4 *source = from + i % 2 * group_size + max (places[i / 2], 0);
        uint4 *target = to + i % 2 * HALO_AREA + i / 2 * 32 + lane;

#if __CUDA_ARCH__ >= 800
        asm volatile ("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                          (unsigned)__cvta_generic_to_shared (target)),
                      "l"(source), "r"(places[i / 2] < 0 ? 0 : 16)
                      : "memory");
#else
        *target = places[i / 2] < 0 ? uint4{} : __ldg (source);
#endif
      }
}

static __device__ __forceinline__ void
await_fetch ()
{
#if __CUDA_ARCH__ >= 800
  asm volatile ("cp.async.wait_all;" ::: "memory");
#endif
  __syncwarp ();
}

/* One column of taps. Each row of cells is read once, and serves three rows of sums. */
static __device__ __forceinline__ void
add_column (const uint4 *own, const Stride (&strides)[3], Patch &patch)
{
  ACUITY_UNROLL
  for (int row = 0; row < PATCH_ROWS + 2; row++)
    {
      uint4 cells;

      asm volatile ("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                    : "=r"(cells.x), "=r"(cells.y), "=r"(cells.z), "=r"(cells.w)
                    : "r"((unsigned)__cvta_generic_to_shared (own + row * HALO_WIDTH))
                    : "memory");
      ACUITY_UNROLL
      for (int dy = 2; dy >= 0; dy--)
        if (row >= dy && row - dy < PATCH_ROWS)
          add_row (cells, strides[dy], patch.sums[row - dy]);
    }
}

static __device__ __forceinline__ void
sum_wide (const AcuityNetworkStep &step, Patch &patch)
{
  __shared__ uint4 halos[NETWORK_WARPS][2][2 * HALO_AREA];
  uint4 (&own)[2][2 * HALO_AREA] = halos[threadIdx.x / 32];
  const size_t group_size = (size_t)step.from.rect.width * step.from.rect.height;
  const int chunks = step.layer.inputs / 16;
  const uint4 *from = (const uint4 *)step.from.data;
  const uint4 *weights = first_stride (step, patch);
  int places[FETCHES];
  Stride next[3];

  ACUITY_UNROLL
  for (int i = 0; i < FETCHES; i++)
    {
      const int x = patch.x - 1 + (patch.lane + 32 * i) % HALO_WIDTH;
      const int y = patch.y - 1 + (patch.lane + 32 * i) / HALO_WIDTH;

      places[i] = network_holds (step.known, x, y) ? (int)network_place (&step.from, 0, x, y) : -1;
    }
  fetch (from, group_size, places, patch.lane, own[0]);
  load_strides (weights, next);
  start_sums (step, patch);
  ACUITY_NO_UNROLL
  for (int chunk = 0; chunk < chunks; chunk++)
    {
      const bool has_more = chunk + 1 < chunks;

      await_fetch ();
      if (has_more)
        fetch (from += 2 * group_size, group_size, places, patch.lane, own[(chunk + 1) % 2]);
      ACUITY_UNROLL
      for (int dx = 0; dx < 3; dx++)
        {
          const Stride strides[] = { next[0], next[1], next[2] };

          if (dx < 2 || has_more)
            load_strides (weights, next);
          add_column (own[chunk % 2] + patch.lane / 16 * HALO_AREA + patch.lane % 16 + dx, strides,
                      patch);
        }
    }
}
