/* Extrema, orientations and descriptors. Lists fill in the order of arrival, and the core sorts
 * them. Histograms are sums of integers, which no order changes. */
#include "cuda/sift/kernels.h"

static __device__ __forceinline__ void
append_spot (const AcuitySiftPointArgs &args, const AcuitySiftSpot &spot)
{
  const int index = atomicAdd (args.count, 1);

  if (index < args.room)
    args.to[index] = spot;
}

/* ---- Extrema ---- */

/* Four samples of a row, with those beside, above and below them. */
struct Cross
{
  float row[6], above[4], below[4];
};

static __device__ __forceinline__ Cross
load_cross (const float *at, size_t pitch)
{
  const float4 above = __ldg ((const float4 *)(at - pitch));
  const float4 row = __ldg ((const float4 *)at);
  const float4 below = __ldg ((const float4 *)(at + pitch));

  return { { __ldg (at - 1), row.x, row.y, row.z, row.w, __ldg (at + 4) },
           { above.x, above.y, above.z, above.w },
           { below.x, below.y, below.z, below.w } };
}

/* One bit for each of four samples that none of these neighbours beats, in a plane of differences
 * between `lower` and `upper`. */
static __device__ __forceinline__ void
compare_in_plane (const Cross &lower, const Cross &upper, float threshold, float values[4],
                  unsigned &maxima, unsigned &minima)
{
  maxima = minima = 0;
  ACUITY_UNROLL
  for (int i = 0; i < 4; i++)
    {
      const float left = upper.row[i] - lower.row[i];
      const float right = upper.row[i + 2] - lower.row[i + 2];
      const float above = upper.above[i] - lower.above[i];
      const float below = upper.below[i] - lower.below[i];

      values[i] = upper.row[i + 1] - lower.row[i + 1];
      if (values[i] >= fmaxf (fmaxf (fmaxf (left, right), fmaxf (above, below)), threshold))
        maxima |= 1U << i;
      if (values[i] <= fminf (fminf (fminf (left, right), fminf (above, below)), -threshold))
        minima |= 1U << i;
    }
}

/* Four bits a level, from the first layer on, for the samples that their six nearest neighbours do
 * not rule out. */
static __device__ __forceinline__ unsigned
flag_candidates (const AcuityImage &levels, int x, int y, float threshold)
{
  const float *at = acuity_row (&levels, 0, y) + x;
  Cross lower = load_cross (at, levels.pitch);
  float last[4] = {};
  unsigned last_maxima = 0;
  unsigned last_minima = 0;
  unsigned flags = 0;

  for (int level = 0; level + 1 < levels.planes; level++)
    {
      const Cross upper = load_cross (at += levels.plane_size, levels.pitch);
      float values[4];
      unsigned maxima;
      unsigned minima;
      unsigned rising = 0;

      compare_in_plane (lower, upper, threshold, values, maxima, minima);
      ACUITY_UNROLL
      for (int i = 0; i < 4; i++)
        {
          rising |= (unsigned)(values[i] > last[i]) << i;
          maxima &= ~((unsigned)(values[i] <= last[i]) << i);
          minima &= ~((unsigned)(values[i] >= last[i]) << i);
          last_minima &= ~((unsigned)(values[i] < last[i]) << i);
          last[i] = values[i];
        }
      if (level >= 2)
        flags |= ((last_maxima & ~rising) | last_minima) << 4 * (level - 2);
      last_maxima = maxima;
      last_minima = minima;
      lower = upper;
    }
  return flags;
}

/* Candidates are few and scattered, so they are listed first, and then judged by whole warps. */
ACUITY_KERNEL (find_extrema, AcuitySiftPointArgs, ACUITY_THREADS, 4)
{
  __shared__ uint16_t candidates[ACUITY_THREADS * 4 * ACUITY_SIFT_MAX_LAYERS];
  __shared__ int count;
  const int across = ACUITY_SIFT_SEARCH_WIDTH / 4;
  const int thread = (int)threadIdx.x;
  int octave = 0;

  while ((int)blockIdx.x >= args.block_ends[octave])
    octave++;

  const AcuityImage levels = args.pyramid.octaves[octave].levels;
  const AcuityRect search = args.pyramid.octaves[octave].search;
  const int block = (int)blockIdx.x - (octave > 0 ? args.block_ends[octave - 1] : 0);
  const int blocks_across = acuity_sift_search_blocks_across (search);
  const int left = search.x - search.x % 4 + block % blocks_across * ACUITY_SIFT_SEARCH_WIDTH;
  const int top = search.y + block / blocks_across * ACUITY_SIFT_SEARCH_HEIGHT;
  const int x = left + thread % across * 4;
  const int y = top + thread / across;

  if (thread == 0)
    count = 0;
  __syncthreads ();
  if (x < search.x + search.width && y < search.y + search.height)
    for (unsigned flags
         = flag_candidates (levels, x, y, acuity_sift_sample_threshold (&args.pyramid));
         flags; flags &= flags - 1)
      candidates[atomicAdd (&count, 1)] = (uint16_t)(thread * 32 + __ffs ((int)flags) - 1);
  __syncthreads ();

  for (int i = thread; i < count; i += ACUITY_THREADS)
    {
      const int owner = candidates[i] / 32;
      const int bit = candidates[i] % 32;
      AcuitySiftSpot spot = {};

      spot.x = left + owner % across * 4 + bit % 4;
      spot.y = top + owner / across;
      spot.octave = (int16_t)octave;
      spot.level = (int16_t)(1 + bit / 4);
      if (acuity_sift_is_inside (search, spot.x, spot.y)
          && acuity_sift_locate (&args.pyramid, &spot))
        append_spot (args, spot);
    }
}

/* ---- Histograms ---- */

/* A block walks a window this many columns at a time, and each column of threads counts in its own
 * copy of the histogram. */
static const int COLUMNS = 8;

struct Window
{
  const float *centre;
  int pitch;
  AcuityRect rect;
};

static __device__ __forceinline__ Window
window_around (const AcuitySiftPointArgs &args, const AcuitySiftSpot &spot, int radius)
{
  const AcuityImage levels = args.pyramid.octaves[spot.octave].levels;

  return { acuity_row (&levels, spot.level, spot.y) + spot.x, (int)levels.pitch,
           acuity_sift_window (&levels, &spot, radius) };
}

template <int THREADS, typename Visit>
static __device__ __forceinline__ void
walk (const Window &window, AcuityRect rect, Visit visit)
{
  for (int y = rect.y + (int)threadIdx.x / COLUMNS; y < rect.y + rect.height;
       y += THREADS / COLUMNS)
    for (int x = rect.x + (int)threadIdx.x % COLUMNS; x < rect.x + rect.width; x += COLUMNS)
      visit (x, y, window.centre + (y * window.pitch + x));
}

/* Empties a histogram, and returns the factor that makes the most of its integers: with it, all the
 * window's gradients could fall into one bin. */
template <int THREADS>
static __device__ __forceinline__ float
start_histogram (const Window &window, unsigned *counts, int size)
{
  __shared__ unsigned spread_bits; /* Floats with no sign are ordered as their bits are. */
  const AcuityRect rect = window.rect;
  const float centre = *window.centre;
  float spread = 1e-20F;

  if (threadIdx.x == 0)
    spread_bits = 0;
  for (int i = (int)threadIdx.x; i < size * COLUMNS; i += THREADS)
    counts[i] = 0;
  __syncthreads ();
  walk<THREADS> (
      window, { rect.x - 1, rect.y - 1, rect.width + 2, rect.height + 2 },
      [&] (int, int, const float *at) { spread = fmaxf (spread, fabsf (*at - centre)); });
  atomicMax (&spread_bits, acuity_float_bits (spread));
  __syncthreads ();
  return 0x1p32F / (3.0F * __uint_as_float (spread_bits) * (rect.width * rect.height));
}

static __device__ __forceinline__ void
count_vote (unsigned *counts, int bin, float weight)
{
  atomicAdd (&counts[bin * COLUMNS + threadIdx.x % COLUMNS], __float2uint_rn (weight));
}

static __device__ __forceinline__ float
bin_total (const unsigned *counts, int bin)
{
  unsigned total = 0;

  ACUITY_UNROLL
  for (int i = 0; i < COLUMNS; i++)
    total += counts[bin * COLUMNS + (i + bin / 4) % COLUMNS];
  return (float)total;
}

ACUITY_KERNEL (orient, AcuitySiftPointArgs, ACUITY_SIFT_ORIENT_THREADS, 16)
{
  const int threads = ACUITY_SIFT_ORIENT_THREADS;
  __shared__ unsigned counts[ACUITY_SIFT_DIRECTIONS * COLUMNS];
  __shared__ float bins[ACUITY_SIFT_DIRECTIONS];
  __shared__ float smooth[ACUITY_SIFT_DIRECTIONS];
  AcuitySiftSpot spot = args.from[blockIdx.x];
  const Window window = window_around (args, spot, acuity_sift_orientation_radius (&spot));
  const float falloff = acuity_sift_orientation_falloff (&spot);
  const float scale = start_histogram<threads> (window, counts, ACUITY_SIFT_DIRECTIONS);
  const int bin = (int)threadIdx.x;

  walk<threads> (window, window.rect, [&] (int x, int y, const float *at) {
    const AcuitySiftGradient gradient = acuity_sift_gradient (at, window.pitch);

    count_vote (counts, acuity_sift_direction_bin (gradient.turns),
                scale * gradient.length * acuity_sift_decay ((x * x + y * y) * falloff));
  });
  __syncthreads ();
  if (bin < ACUITY_SIFT_DIRECTIONS)
    bins[bin] = bin_total (counts, bin);
  __syncthreads ();
  if (bin < ACUITY_SIFT_DIRECTIONS)
    smooth[bin] = acuity_sift_smooth (bins, bin);
  __syncthreads ();
  if (bin < ACUITY_SIFT_DIRECTIONS && acuity_sift_peak (smooth, bin, &spot.turns))
    append_spot (args, spot);
}

template <bool IS_GLOH>
static __device__ __forceinline__ void
share_vote (unsigned *counts, const AcuitySiftVote &vote)
{
  const unsigned bins = ACUITY_SIFT_BINS (IS_GLOH);
  const int row = (int)vote.row;
  const int column = (int)vote.column;
  const unsigned direction = (unsigned)vote.direction;
  const float turned = vote.direction - direction;

  ACUITY_UNROLL
  for (int corner = 0; corner < 4; corner++)
    {
      const int start = acuity_sift_cell_start (row + corner / 2, column + corner % 2, IS_GLOH);
      const float weight = vote.weight * (corner / 2 ? vote.row - row : 1.0F - (vote.row - row))
                           * (corner % 2 ? vote.column - column : 1.0F - (vote.column - column));

      if (start < 0)
        continue;
      count_vote (counts, start + (int)(direction % bins), weight * (1.0F - turned));
      count_vote (counts, start + (int)((direction + 1) % bins), weight * turned);
    }
}

/* Every thread gets the sum of all their parts, added in a fixed order. */
static __device__ __forceinline__ float
sum_over_block (float part)
{
  __shared__ float parts[ACUITY_SIFT_DESCRIBE_THREADS];
  __shared__ float eighths[8];
  float sum = 0.0F;

  parts[threadIdx.x] = part;
  __syncthreads ();
  if (threadIdx.x < 8)
    {
      for (int i = 0; i < ACUITY_SIFT_DESCRIBE_THREADS; i += 8)
        sum += parts[i + threadIdx.x];
      eighths[threadIdx.x] = sum;
    }
  __syncthreads ();
  return ((eighths[0] + eighths[1]) + (eighths[2] + eighths[3]))
         + ((eighths[4] + eighths[5]) + (eighths[6] + eighths[7]));
}

template <int SIZE>
static __device__ __forceinline__ void
write_descriptor (const unsigned *counts, AcuityDescriptor kind, uint8_t *to)
{
  const int threads = ACUITY_SIFT_DESCRIBE_THREADS;
  const int each = (SIZE + threads - 1) / threads;
  float values[each];
  float part = 0.0F;

  ACUITY_UNROLL
  for (int i = 0; i < each; i++)
    {
      const int bin = i * threads + (int)threadIdx.x;

      values[i] = bin < SIZE ? bin_total (counts, bin) : 0.0F;
      part += values[i] * values[i];
    }

  const float squares = sum_over_block (part);

  part = 0.0F;
  ACUITY_UNROLL
  for (int i = 0; i < each; i++)
    part += values[i] = acuity_sift_energy (acuity_sift_clip (values[i], squares), kind);

  const float total = sum_over_block (part);

  ACUITY_UNROLL
  for (int i = 0; i < each; i++)
    if (i * threads + threadIdx.x < SIZE)
      to[i * threads + threadIdx.x] = acuity_sift_quantize (values[i], total);
}

template <bool IS_GLOH>
static __device__ __forceinline__ void
describe_spot (const AcuitySiftPointArgs &args)
{
  const int threads = ACUITY_SIFT_DESCRIBE_THREADS;
  const int size = IS_GLOH ? ACUITY_GLOH_VALUES : ACUITY_SIFT_VALUES;
  __shared__ unsigned counts[size * COLUMNS];
  const AcuitySiftSpot spot = args.from[blockIdx.x];
  const AcuitySiftFrame frame = acuity_sift_frame (&spot, IS_GLOH);
  const Window window = window_around (args, spot, frame.radius);
  const float scale = start_histogram<threads> (window, counts, size);

  walk<threads> (window, window.rect, [&] (int x, int y, const float *at) {
    AcuitySiftVote vote;

    if (!acuity_sift_place (&frame, (float)x, (float)y, IS_GLOH, &vote))
      return;
    vote.weight *= scale;
    acuity_sift_add_gradient (&frame, acuity_sift_gradient (at, window.pitch), IS_GLOH, &vote);
    share_vote<IS_GLOH> (counts, vote);
  });
  __syncthreads ();
  write_descriptor<size> (counts, args.kind, args.descriptors + (size_t)blockIdx.x * size);
}

ACUITY_KERNEL (describe_sift, AcuitySiftPointArgs, ACUITY_SIFT_DESCRIBE_THREADS, 8)
{
  describe_spot<false> (args);
}

ACUITY_KERNEL (describe_gloh, AcuitySiftPointArgs, ACUITY_SIFT_DESCRIBE_THREADS, 8)
{
  describe_spot<true> (args);
}
