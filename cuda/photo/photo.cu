/* The photo denoiser's kernels. */
#include "core/filters/photo/grain-formulas.h"
#include "core/filters/photo/group-formulas.h"
#include "core/filters/photo/learned-formulas.h"
#include "core/filters/photo/transforms.h"
#include "cuda/photo/kernels.h"

#define PIXEL_KERNEL(name, Args) ACUITY_PIXEL_KERNEL (photo_run_##name, Args, photo_##name)

PHOTO_PIXEL_STAGES (PIXEL_KERNEL)

/* ---- Matching: a thread keeps its leader and its best keys in registers ---- */

constexpr int RUN = 8; /* Candidates that share their loads. */
constexpr int WINDOW = PHOTO_WINDOW_PITCH + PHOTO_BLOCK - 1;
constexpr int TILE_PITCH = ((PHOTO_MATCH_COLUMNS - 1) * PHOTO_MAX_STEP + WINDOW) | 1;
constexpr int TILE_ROWS = (PHOTO_MATCH_ROWS - 1) * PHOTO_MAX_STEP + WINDOW;

/* The search windows of all the groups from this column and row. */
static __device__ __forceinline__ void
load_windows (const AcuityPhotoMatchArgs &args, int column, int row, float *tile)
{
  const AcuityPhotoSearch search = args.groups.search;
  const int window = 2 * search.radius + PHOTO_BLOCK - 1;
  const int columns = acuity_min (PHOTO_MATCH_COLUMNS, args.groups.columns - column);
  const int rows = acuity_min (PHOTO_MATCH_ROWS, args.groups.rows - row);
  const float *from
      = args.guide.data + photo_member_offset (&args.groups, column, row, 0, args.guide.pitch);

  for (int y = threadIdx.x / 32; y < (rows - 1) * search.step + window;
       y += PHOTO_MATCH_THREADS / 32)
    for (int x = threadIdx.x % 32; x < (columns - 1) * search.step + window; x += 32)
      tile[y * TILE_PITCH + x] = from[y * args.guide.pitch + x];
  __syncthreads ();
}

static __device__ __forceinline__ void
measure_run (const float (&leader)[PHOTO_BLOCK][PHOTO_BLOCK], const float *first,
             float (&distances)[RUN])
{
  ACUITY_UNROLL
  for (int y = 0; y < PHOTO_BLOCK; y++)
    {
      ACUITY_UNROLL
      for (int x = 0; x < PHOTO_BLOCK + RUN - 1; x++)
        {
          const float pixel = first[y * TILE_PITCH + x];

          ACUITY_UNROLL
          for (int i = 0; i < RUN; i++)
            if (x >= i && x - i < PHOTO_BLOCK)
              distances[i] += (pixel - leader[y][x - i]) * (pixel - leader[y][x - i]);
        }
    }
}

template <int MEMBERS>
static __device__ __forceinline__ void
insert (int (&best)[MEMBERS], int key)
{
  if (key > best[MEMBERS - 1])
    return;
  ACUITY_UNROLL
  for (int m = MEMBERS - 1; m > 0; m--)
    best[m] = acuity_min (best[m], acuity_max (best[m - 1], key));
}

template <int MEMBERS>
static __device__ __forceinline__ void
match (const AcuityPhotoMatchArgs &args)
{
  __shared__ float tile[TILE_ROWS * TILE_PITCH];
  const AcuityPhotoGroups &groups = args.groups;
  const int radius = groups.search.radius;
  const int across = threadIdx.x % PHOTO_MATCH_COLUMNS;
  const int down = threadIdx.x / PHOTO_MATCH_COLUMNS;
  const int column = blockIdx.x * PHOTO_MATCH_COLUMNS + across;
  const int row = blockIdx.y * PHOTO_MATCH_ROWS + down;
  const size_t group = (size_t)row * groups.columns + column;
  const float *window = &tile[(size_t)(down * TILE_PITCH + across) * groups.search.step];
  float leader[PHOTO_BLOCK][PHOTO_BLOCK];
  float sum = 0;
  int best[MEMBERS];

  load_windows (args, column - across, row - down, tile);
  if (column >= groups.columns || row >= groups.rows)
    return;
  ACUITY_UNROLL
  for (int y = 0; y < PHOTO_BLOCK; y++)
    {
      float row_sum = 0;

      ACUITY_UNROLL
      for (int x = 0; x < PHOTO_BLOCK; x++)
        row_sum += leader[y][x] = window[(radius + y) * TILE_PITCH + radius + x];
      sum += row_sum;
    }
  groups.shades[group] = photo_shade (sum, args.guide.planes);

  ACUITY_UNROLL
  for (int m = 0; m < MEMBERS; m++)
    best[m] = m == 0 ? photo_place (radius, radius) : INT32_MAX;
  /* From the middle outwards, so that good keys come early and fewer are inserted. */
  for (int turn = 0; turn < 2 * radius; turn++)
    for (int x = 0; x < 2 * radius; x += RUN)
      {
        const int y = radius + (turn % 2 ? -(turn + 1) / 2 : turn / 2);
        float distances[RUN] = {};

        measure_run (leader, &window[y * TILE_PITCH + x], distances);
        ACUITY_UNROLL
        for (int i = 0; i < RUN; i++)
          if (photo_place (x + i, y) != best[0])
            insert (best, photo_key (distances[i], photo_place (x + i, y)));
      }
  ACUITY_UNROLL
  for (int m = 0; m < MEMBERS; m++)
    groups.places[group * MEMBERS + m] = best[m] % PHOTO_PLACES;
}

/* ---- Filtering: a block for each group, and a thread for each pixel, row or column ---- */

/* Integer sums do not depend on the order of arrival. One word holds both of a pixel's: the weights
 * in its low bits, and above them the weighted noise, in units. Both have room for the 2^13
 * estimates that can reach one pixel. */
constexpr int WEIGHT_BITS = 27;
constexpr float FULL_WEIGHT = 1 << 14;
constexpr float MOST_UNITS = 1 << 9;

/* Rows and columns are both read without bank conflicts. */
constexpr ptrdiff_t ROW_PITCH = PHOTO_BLOCK + 1;
constexpr ptrdiff_t BLOCK_PITCH = PHOTO_BLOCK * ROW_PITCH;

static __device__ __forceinline__ int
own_slot ()
{
  return threadIdx.x / PHOTO_BLOCK * ROW_PITCH + threadIdx.x % PHOTO_BLOCK;
}

template <int MEMBERS>
static __device__ __forceinline__ void
load_group (const float *pixel, const unsigned *offsets, float *blocks)
{
  float stack[MEMBERS];

  ACUITY_UNROLL
  for (int m = 0; m < MEMBERS; m++)
    stack[m] = __ldg (pixel + offsets[m]);
  photo_haar (stack, MEMBERS);
  ACUITY_UNROLL
  for (int m = 0; m < MEMBERS; m++)
    blocks[m * BLOCK_PITCH + own_slot ()] = stack[m];
}

/* Turns this thread's columns into those of the noise, and returns what it kept. */
template <int MEMBERS, bool WIENER>
static __device__ __forceinline__ float
shrink_columns (const AcuityPhotoFilter &filter, const float *variances, float *blocks)
{
  const int x = threadIdx.x % PHOTO_BLOCK;
  float kept = 0;

  for (int m = threadIdx.x / PHOTO_BLOCK; m < MEMBERS; m += PHOTO_BLOCK)
    {
      const float gain = filter.gain * (m ? 1 : filter.mean_gain);
      float *column = blocks + m * BLOCK_PITCH + x;
      float noisy[PHOTO_BLOCK];
      float pilot[PHOTO_BLOCK];

      ACUITY_UNROLL
      for (int y = 0; y < PHOTO_BLOCK; y++)
        {
          noisy[y] = column[y * ROW_PITCH];
          pilot[y] = WIENER ? column[MEMBERS * BLOCK_PITCH + y * ROW_PITCH] : 0;
        }
      photo_dct (noisy, 1);
      photo_dct (pilot, 1);
      ACUITY_UNROLL
      for (int y = 0; y < PHOTO_BLOCK; y++)
        {
          const float variance = m + x + y ? __ldg (&variances[y * PHOTO_BLOCK + x]) * gain : 0;
          const float share
              = WIENER ? photo_wiener (pilot[y], variance) : photo_threshold (noisy[y], variance);

          kept += share * share;
          noisy[y] *= 1 - share;
        }
      photo_inverse_dct (noisy, 1);
      ACUITY_UNROLL
      for (int y = 0; y < PHOTO_BLOCK; y++)
        column[y * ROW_PITCH] = noisy[y];
    }
  return kept;
}

template <int MEMBERS>
static __device__ __forceinline__ void
aggregate (const float *blocks, const unsigned *offsets, float weight, float unit,
           unsigned long long *sums)
{
  const float tapered
      = weight * photo_taper (threadIdx.x % PHOTO_BLOCK) * photo_taper (threadIdx.x / PHOTO_BLOCK);
  const unsigned whole = acuity_max (__float2uint_rn (tapered * FULL_WEIGHT), 1);
  const float scale = (float)whole / unit;
  const float most = (float)whole * MOST_UNITS;
  float stack[MEMBERS];

  ACUITY_UNROLL
  for (int m = 0; m < MEMBERS; m++)
    stack[m] = blocks[m * BLOCK_PITCH + own_slot ()];
  photo_inverse_haar (stack, MEMBERS);
  ACUITY_UNROLL
  for (int m = 0; m < MEMBERS; m++)
    {
      const long long units = (int)rintf (fminf (fmaxf (stack[m] * scale, -most), most));

      atomicAdd (sums + offsets[m], ((unsigned long long)units << WEIGHT_BITS) + whole);
    }
}

template <int MEMBERS, bool WIENER>
static __device__ __forceinline__ void
collaborate (const AcuityPhotoFilterArgs &args)
{
  constexpr int BLOCKS = WIENER ? 2 * MEMBERS : MEMBERS;
  __shared__ float blocks[BLOCKS * BLOCK_PITCH];
  __shared__ float kept[PHOTO_BLOCK_AREA];
  __shared__ unsigned offsets[MEMBERS];
  const AcuityPhotoFilter &filter = args.filter;
  const AcuityPhotoGroups &groups = filter.groups;
  const size_t group = (size_t)blockIdx.y * groups.columns + blockIdx.x;
  const size_t pixel = threadIdx.x / PHOTO_BLOCK * filter.noisy.pitch + threadIdx.x % PHOTO_BLOCK;
  const float *variances
      = args.variances + (size_t)groups.shades[group] * PHOTO_BLOCK * PHOTO_BLOCK;
  float total = 0;

  if (threadIdx.x < MEMBERS)
    offsets[threadIdx.x]
        = photo_member_offset (&groups, blockIdx.x, blockIdx.y,
                               groups.places[group * MEMBERS + threadIdx.x], filter.noisy.pitch);
  __syncthreads ();
  load_group<MEMBERS> (acuity_row (&filter.noisy, filter.plane, 0) + pixel, offsets, blocks);
  if (WIENER)
    load_group<MEMBERS> (acuity_row (&filter.pilot, filter.plane, 0) + pixel, offsets,
                         blocks + MEMBERS * BLOCK_PITCH);
  __syncthreads ();
  for (int row = threadIdx.x; row < BLOCKS * PHOTO_BLOCK; row += PHOTO_BLOCK_AREA)
    photo_dct (blocks + row * ROW_PITCH, 1);
  __syncthreads ();
  kept[threadIdx.x] = shrink_columns<MEMBERS, WIENER> (filter, variances, blocks);
  __syncthreads ();
  for (int row = threadIdx.x; row < MEMBERS * PHOTO_BLOCK; row += PHOTO_BLOCK_AREA)
    photo_inverse_dct (blocks + row * ROW_PITCH, 1);
  ACUITY_UNROLL
  for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
    total += kept[i];
  __syncthreads ();
  aggregate<MEMBERS> (blocks, offsets, photo_group_weight (total), args.unit, args.sums + pixel);
}

#define GROUP_KERNELS(members)                                                                     \
  ACUITY_KERNEL (photo_match_##members, AcuityPhotoMatchArgs, PHOTO_MATCH_THREADS, 3)              \
  {                                                                                                \
    match<members> (args);                                                                         \
  }                                                                                                \
  ACUITY_KERNEL (photo_threshold_##members, AcuityPhotoFilterArgs, PHOTO_BLOCK_AREA, 12)           \
  {                                                                                                \
    collaborate<members, false> (args);                                                            \
  }                                                                                                \
  ACUITY_KERNEL (photo_wiener_##members, AcuityPhotoFilterArgs, PHOTO_BLOCK_AREA, 12)              \
  {                                                                                                \
    collaborate<members, true> (args);                                                             \
  }

GROUP_KERNELS (8)
GROUP_KERNELS (16)
GROUP_KERNELS (32)

ACUITY_KERNEL (photo_subtract_noise, AcuityPhotoFilterArgs, ACUITY_THREADS, 1)
{
  const AcuityPhotoFilter &filter = args.filter;
  const AcuityImage area = { nullptr, filter.area.width, filter.area.height, 0, 0, 0 };
  int x, y;

  if (!acuity_own_pixel (area, x, y))
    return;
  x += filter.area.x;
  y += filter.area.y;

  const long long sum = (long long)args.sums[y * filter.noisy.pitch + x];
  const float units = (float)(sum >> WEIGHT_BITS) / (float)(sum & ((1 << WEIGHT_BITS) - 1));

  acuity_row (&filter.result, filter.plane, y)[x]
      = acuity_row (&filter.noisy, filter.plane, y)[x] - units * args.unit;
}
