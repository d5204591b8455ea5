/* Direct correlation. Every pixel adds its taps in the same order, wherever it lies in a tile. */
#include "cuda/kernels/convolve.h"

/* Up to 5x5, where memory sets the pace: a thread streams down a strip four pixels wide, with the
 * taps in constant memory and no barrier. */
ACUITY_KERNEL (correlate_small, AcuitySmallArgs, ACUITY_THREADS, 2)
{
  constexpr int size = ACUITY_SMALL_SIZE;
  constexpr int rows = ACUITY_SMALL_ROWS;
  constexpr int threads_across = ACUITY_SMALL_BLOCK_WIDTH / 4;
  const int x = (int)(blockIdx.x * ACUITY_SMALL_BLOCK_WIDTH + threadIdx.x % threads_across * 4);
  const int top
      = (int)(blockIdx.y * ACUITY_SMALL_BLOCK_HEIGHT + threadIdx.x / threads_across * rows);
  const int plane = (int)blockIdx.z;

  if (x >= args.to.width || top >= args.to.height)
    return;

  const int last_row = acuity_min (top + rows + args.height - 1, args.from.height) - 1;
  float pixels[rows + size - 1][8];

  ACUITY_UNROLL
  for (int y = 0; y < rows + size - 1; y++)
    {
      const float4 *from
          = (const float4 *)(acuity_row (&args.from, plane, acuity_min (top + y, last_row)) + x);
      const float4 left = __ldg (from);
      const float4 right = __ldg (from + 1);
      const float both[8] = { left.x, left.y, left.z, left.w, right.x, right.y, right.z, right.w };

      ACUITY_UNROLL
      for (int i = 0; i < 8; i++)
        pixels[y][i] = both[i];
    }

  ACUITY_UNROLL
  for (int y = 0; y < rows; y++)
    {
      float sums[4] = {};

      ACUITY_UNROLL
      for (int tap = 0; tap < size * size; tap++)
        {
          const int tap_x = tap % size;
          const int tap_y = tap / size;

          ACUITY_UNROLL
          for (int i = 0; i < 4; i++)
            if (tap_x < args.width && tap_y < args.height)
              sums[i] += args.taps[tap_y][tap_x] * pixels[y + tap_y][i + tap_x];
        }
      if (top + y < args.to.height)
        *(float4 *)(acuity_row (&args.to, plane, top + y) + x)
            = make_float4 (sums[0], sums[1], sums[2], sums[3]);
    }
}

/* Any size, where arithmetic sets the pace. The kernel is taken in patches. A thread owns a column
 * of sums in registers, so each pixel that it reads from shared memory serves a whole column of
 * taps. */

constexpr int patch_width = ACUITY_PATCH_SIZE;
constexpr int patch_height = ACUITY_PATCH_SIZE;
constexpr int tile_pitch = ACUITY_DIRECT_BLOCK_WIDTH + patch_width - 1;
constexpr int tile_rows = ACUITY_DIRECT_BLOCK_HEIGHT + patch_height - 1;
/* Later patches must start at a whole vector. */
constexpr int patch_step = patch_width / 4 * 4;

struct alignas (16) Patch
{
  float pixels[tile_rows][tile_pitch];
  float taps[patch_width][(patch_height + 3) / 4 * 4]; /* Column by column. */
};

template <int height>
static __device__ __forceinline__ void
add_patch (const Patch &patch, int width, int patch_rows, float (&sums)[ACUITY_DIRECT_ROWS])
{
  if constexpr (height > 1)
    if (patch_rows < height)
      {
        add_patch<height - 1> (patch, width, patch_rows, sums);
        return;
      }

  const int column = (int)threadIdx.x % ACUITY_DIRECT_BLOCK_WIDTH;
  const int top = (int)threadIdx.x / ACUITY_DIRECT_BLOCK_WIDTH * ACUITY_DIRECT_ROWS;

  ACUITY_NO_UNROLL
  for (int x = 0; x < width; x++)
    {
      float taps[height];

      ACUITY_UNROLL
      for (int i = 0; i < height; i++)
        taps[i] = patch.taps[x][i];
      ACUITY_UNROLL
      for (int y = 0; y < ACUITY_DIRECT_ROWS + height - 1; y++)
        {
          const float pixel = patch.pixels[top + y][column + x];

          ACUITY_UNROLL
          for (int i = 0; i < height; i++)
            if (y - i >= 0 && y - i < ACUITY_DIRECT_ROWS)
              sums[y - i] += taps[i] * pixel;
        }
    }
}

static __device__ __forceinline__ void
load_patch (Patch &patch, const AcuityDirectArgs &args, AcuityRect part)
{
  constexpr int vectors = tile_pitch / 4;
  constexpr int rows_at_once = ACUITY_DIRECT_THREADS / vectors;
  const int thread = (int)threadIdx.x;
  const int x = thread % vectors * 4;
  const int left = (int)blockIdx.x * ACUITY_DIRECT_BLOCK_WIDTH + part.x;
  const int top = (int)blockIdx.y * ACUITY_DIRECT_BLOCK_HEIGHT + part.y;
  const int rows
      = acuity_min (ACUITY_DIRECT_BLOCK_HEIGHT + part.height - 1, args.from.height - top);

  if (thread < rows_at_once * vectors && x < ACUITY_DIRECT_BLOCK_WIDTH + part.width - 1
      && left + x < args.from.width)
    {
      const float *from = acuity_row (&args.from, (int)blockIdx.z, top) + left + x;

      ACUITY_UNROLL
      for (int i = 0; i < tile_rows; i += rows_at_once)
        {
          const int y = i + thread / vectors;

          if (y < rows)
            *(float4 *)&patch.pixels[y][x] = __ldg ((const float4 *)(from + y * args.from.pitch));
        }
    }
  for (int i = thread; i < part.width * 32; i += ACUITY_DIRECT_THREADS)
    if (i % 32 < part.height)
      patch.taps[i / 32][i % 32] = args.taps[(part.y + i % 32) * args.width + part.x + i / 32];
}

/* Writes the sums out, or adds them to what is there, and starts them again. */
static __device__ __forceinline__ void
store_sums (const AcuityImage &to, bool add, float (&sums)[ACUITY_DIRECT_ROWS])
{
  const int x
      = (int)(blockIdx.x * ACUITY_DIRECT_BLOCK_WIDTH + threadIdx.x % ACUITY_DIRECT_BLOCK_WIDTH);
  const int top = (int)(blockIdx.y * ACUITY_DIRECT_BLOCK_HEIGHT
                        + threadIdx.x / ACUITY_DIRECT_BLOCK_WIDTH * ACUITY_DIRECT_ROWS);
  const int rows = x < to.width ? to.height - top : 0;
  float *at = acuity_row (&to, (int)blockIdx.z, top) + x;

  ACUITY_UNROLL
  for (int y = 0; y < ACUITY_DIRECT_ROWS; y++, at += to.pitch)
    {
      if (y < rows)
        *at = add ? *at + sums[y] : sums[y];
      sums[y] = 0.0F;
    }
}

/* With one patch there is less to keep in registers, so more blocks hide each other's loads. */
ACUITY_KERNEL (correlate_patch, AcuityDirectArgs, ACUITY_DIRECT_THREADS, 7)
{
  __shared__ Patch patch;
  float sums[ACUITY_DIRECT_ROWS] = {};

  load_patch (patch, args, { 0, 0, args.width, args.height });
  __syncthreads ();
  add_patch<patch_height> (patch, args.width, args.height, sums);
  store_sums (args.to, false, sums);
}

ACUITY_KERNEL (correlate, AcuityDirectArgs, ACUITY_DIRECT_THREADS, 4)
{
  /* A longer run of additions could drift by more than is promised. */
  constexpr int most_taps_in_a_sum = 200;
  __shared__ Patch patch;
  float sums[ACUITY_DIRECT_ROWS] = {};
  int taps_in_sums = 0;
  bool stored = false;

  for (int y = 0; y < args.height; y += patch_height)
    for (int x = 0; x < args.width;)
      {
        const AcuityRect part = { x, y, args.width - x > patch_width ? patch_step : args.width - x,
                                  acuity_min (args.height - y, patch_height) };

        load_patch (patch, args, part);
        __syncthreads ();
        add_patch<patch_height> (patch, part.width, part.height, sums);

        x += part.width;
        taps_in_sums += part.width * part.height;
        const bool last = x == args.width && y + part.height == args.height;

        if (last || taps_in_sums > most_taps_in_a_sum)
          {
            store_sums (args.to, stored, sums);
            stored = true;
            taps_in_sums = 0;
          }
        if (!last)
          __syncthreads ();
      }
}
