/* Direct correlation. Every pixel adds its taps in the same order, wherever it lies in a tile. */
#include "cuda/convolve/kernels.h"

/* Up to 5x5, where memory sets the pace: a thread streams down a strip four pixels wide, with the
 * taps in constant memory and no barrier. */
ACUITY_KERNEL (correlate_small, AcuityPatchArgs, ACUITY_THREADS, 2)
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

/* Any size, where arithmetic sets the pace. The kernel is taken in patches. A thread owns a run of
 * sums along a row, so each vector that it reads from shared memory serves a whole row of taps. The
 * threads of a warp lie under each other. */

constexpr int run = 16;
constexpr int block_width = ACUITY_DIRECT_BLOCK_WIDTH;
constexpr int block_height = ACUITY_DIRECT_BLOCK_HEIGHT;
constexpr int patch_size = ACUITY_PATCH_SIZE;
constexpr int tile_vectors = (block_width + patch_size - 1) / 4;
constexpr int tile_rows = block_height + patch_size - 1;
static_assert (block_width / run * block_height == ACUITY_DIRECT_THREADS);

/* An odd number of vectors keeps a warp's rows in different banks. */
typedef float4 Tile[tile_rows][tile_vectors | 1];

static __device__ __forceinline__ float4 *
own_run (Tile &tile, int y)
{
  return &tile[threadIdx.x % block_height + y][(size_t)(threadIdx.x / block_height) * (run / 4)];
}

/* The pixels under `part` of the kernel, which starts at a whole vector. */
static __device__ __forceinline__ void
load_tile (Tile &tile, const AcuityImage &from, AcuityRect part)
{
  constexpr int rows_at_once = ACUITY_DIRECT_THREADS / tile_vectors;
  const int vector = (int)threadIdx.x % tile_vectors;
  const int first = (int)threadIdx.x / tile_vectors;
  const int x = (int)blockIdx.x * block_width + part.x + 4 * vector;
  const int top = (int)blockIdx.y * block_height + part.y;
  const int rows = acuity_min (block_height + part.height - 1, from.height - top);
  const float *pixels = acuity_row (&from, (int)blockIdx.z, top) + x;

  if (first < rows_at_once && 4 * vector < block_width + part.width - 1 && x < from.width)
    {
      ACUITY_UNROLL
      for (int y = 0; y < tile_rows; y += rows_at_once)
        if (first + y < rows)
          tile[first + y][vector] = __ldg ((const float4 *)(pixels + (first + y) * from.pitch));
    }
  __syncthreads ();
}

/* Steps down from `width` to the patch's own, for which all indices are constants. */
template <int width, typename TapAt>
static __device__ __forceinline__ void
add_patch (Tile &tile, AcuityRect part, TapAt tap_at, float (&sums)[run])
{
  if constexpr (width > 1)
    if (part.width < width)
      {
        add_patch<width - 1> (tile, part, tap_at, sums);
        return;
      }

  ACUITY_NO_UNROLL
  for (int y = 0; y < part.height; y++)
    {
      float taps[width];

      ACUITY_UNROLL
      for (int i = 0; i < width; i++)
        taps[i] = tap_at (part.x + i, part.y + y);
      ACUITY_UNROLL
      for (int vector = 0; 4 * vector < run + width - 1; vector++)
        {
          const float4 four = own_run (tile, y)[vector];
          const float pixels[] = { four.x, four.y, four.z, four.w };

          ACUITY_UNROLL
          for (int x = 4 * vector; x < 4 * vector + 4; x++)
            {
              ACUITY_UNROLL
              for (int i = 0; i < width; i++)
                if (x - i >= 0 && x - i < run)
                  sums[x - i] += taps[i] * pixels[x % 4];
            }
        }
    }
  __syncthreads ();
}

/* Through shared memory, so that a warp writes along rows. */
static __device__ __forceinline__ void
store_sums (Tile &tile, const AcuityImage &to, const float (&sums)[run])
{
  constexpr int vectors = block_width / 4;
  const int vector = (int)threadIdx.x % vectors;
  const int first = (int)threadIdx.x / vectors;
  const int top = (int)blockIdx.y * block_height;
  float4 *pixels
      = (float4 *)(acuity_row (&to, (int)blockIdx.z, top) + (size_t)blockIdx.x * block_width)
        + vector;

  ACUITY_UNROLL
  for (int x = 0; x < run; x += 4)
    own_run (tile, 0)[x / 4] = make_float4 (sums[x], sums[x + 1], sums[x + 2], sums[x + 3]);
  __syncthreads ();
  ACUITY_UNROLL
  for (int y = 0; y < block_height; y += ACUITY_DIRECT_THREADS / vectors)
    if (top + first + y < to.height)
      pixels[(first + y) * (to.pitch / 4)] = tile[first + y][vector];
}

/* One patch, whose taps come from constant memory and so take none of a thread's registers. */
ACUITY_KERNEL (correlate_patch, AcuityPatchArgs, ACUITY_DIRECT_THREADS, 8)
{
  __shared__ Tile tile;
  const AcuityRect whole = { 0, 0, args.width, args.height };
  float sums[run] = {};

  load_tile (tile, args.from, whole);
  add_patch<patch_size> (tile, whole, [&] (int x, int y) { return args.taps[y][x]; }, sums);
  store_sums (tile, args.to, sums);
}

/* Each patch is summed by itself, which keeps the rounding error of a long sum small. */
ACUITY_KERNEL (correlate, AcuityDirectArgs, ACUITY_DIRECT_THREADS, 4)
{
  constexpr int step = patch_size - 1;
  __shared__ Tile tile;
  float totals[run] = {};

  for (int y = 0; y < args.height; y += step)
    for (int x = 0; x < args.width; x += step)
      {
        const AcuityRect part
            = { x, y, acuity_min (args.width - x, step), acuity_min (args.height - y, step) };
        float sums[run] = {};

        load_tile (tile, args.from, part);
        add_patch<step> (
            tile, part, [&] (int i, int j) { return __ldg (args.taps + (j * args.width + i)); },
            sums);
        ACUITY_UNROLL
        for (int i = 0; i < run; i++)
          totals[i] += sums[i];
      }
  store_sums (tile, args.to, totals);
}
