/* The images of SIFT's pyramid. */
#include "cuda/sift/kernels.h"

ACUITY_KERNEL (make_grey, AcuitySiftStepArgs, ACUITY_THREADS, 1)
{
  int x;
  int y;

  if (acuity_own_pixel (args.to, x, y))
    acuity_row (&args.to, 0, y)[x] = acuity_sift_grey (acuity_sift_luma (
        acuity_row (&args.from, 0, y) + x, args.from.plane_size, args.from.planes));
}

ACUITY_KERNEL (mark_hidden, AcuitySiftHiddenArgs, ACUITY_THREADS, 1)
{
  __shared__ int words[ACUITY_THREADS / 32];
  int x;
  int y;
  const bool inside = acuity_own_pixel (args.from, x, y);

  if (x % 32 == 0)
    words[threadIdx.x / 32] = 0;
  __syncthreads ();
  if (inside
      && !acuity_is_finite (acuity_sift_luma (acuity_row (&args.from, 0, y) + x,
                                              args.from.plane_size, args.from.planes)))
    atomicOr (&words[threadIdx.x / 32], (int)(1U << x % 32));
  __syncthreads ();
  if (inside && x % 32 == 0)
    args.words[(size_t)y * acuity_divide_up (args.from.width, 32) + x / 32]
        = words[threadIdx.x / 32];
}

/* One thread for each pixel of the source. */
ACUITY_KERNEL (enlarge, AcuitySiftStepArgs, ACUITY_THREADS, 1)
{
  int x;
  int y;

  if (!acuity_own_pixel (args.from, x, y))
    return;

  const int right = acuity_min (x + 1, args.from.width - 1);
  const float *upper = acuity_row (&args.from, 0, y);

  for (int row = 0; row < 2 && 2 * y + row < args.to.height && 2 * x < args.to.width; row++)
    {
      const float *lower = acuity_row (&args.from, 0, y + row);
      const float sum = upper[x] + lower[x];

      ((float2 *)acuity_row (&args.to, 0, 2 * y + row))[x]
          = make_float2 (0.5F * sum, 0.25F * (sum + (upper[right] + lower[right])));
    }
}

ACUITY_KERNEL (halve, AcuitySiftStepArgs, ACUITY_THREADS, 1)
{
  int x;
  int y;

  if (acuity_own_pixel (args.to, x, y))
    acuity_row (&args.to, 0, y)[x] = acuity_row (&args.from, 0, 2 * y)[(size_t)2 * x];
}

/* ---- Blurs: down from global into shared memory, and from there across ---- */

static const int BLUR_RUN = ACUITY_SIFT_BLUR_ROWS * ACUITY_SIFT_BLUR_COLUMNS / ACUITY_THREADS;

/* A thread sums a run of rows of one column, and loads each value once. */
template <int RADIUS>
static __device__ __forceinline__ void
blur_down (const AcuitySiftBlurArgs &args, int x, const int *row_starts, float *to)
{
  const AcuityRect known = args.planes.known;
  const float *column = args.planes.from + acuity_sift_reflect (x, known.x, known.width);
  float sums[BLUR_RUN] = {};

  ACUITY_UNROLL
  for (int i = 0; i < BLUR_RUN + 2 * RADIUS; i++)
    {
      const float value = __ldg (column + row_starts[i]);

      ACUITY_UNROLL
      for (int row = 0; row < BLUR_RUN; row++)
        if (i >= row && i <= row + 2 * RADIUS)
          sums[row] += args.weights[i < row + RADIUS ? row + RADIUS - i : i - row - RADIUS] * value;
    }
  ACUITY_UNROLL
  for (int row = 0; row < BLUR_RUN; row++)
    to[(size_t)row * ACUITY_SIFT_BLUR_COLUMNS] = sums[row];
}

template <int RADIUS, int APRON>
static __device__ __forceinline__ float4
blur_across (const AcuitySiftBlurArgs &args, const float4 *from)
{
  float sums[4] = {};

  ACUITY_UNROLL
  for (int group = 0; group < APRON / 2 + 1; group++)
    {
      const float4 four = from[group];
      const float values[] = { four.x, four.y, four.z, four.w };

      ACUITY_UNROLL
      for (int i = 0; i < 16; i++)
        {
          const int offset = 4 * group + i / 4 - APRON - i % 4;

          if (offset >= -RADIUS && offset <= RADIUS)
            sums[i % 4] += args.weights[offset < 0 ? -offset : offset] * values[i / 4];
        }
    }
  return make_float4 (sums[0], sums[1], sums[2], sums[3]);
}

template <int RADIUS>
static __device__ __forceinline__ void
blur_fixed (const AcuitySiftBlurArgs &args)
{
  const int width = ACUITY_SIFT_BLUR_WIDTH (RADIUS);
  const int apron = (ACUITY_SIFT_BLUR_COLUMNS - width) / 2;
  __shared__ float4 tile[ACUITY_SIFT_BLUR_ROWS][ACUITY_SIFT_BLUR_COLUMNS / 4];
  __shared__ int row_starts[ACUITY_SIFT_BLUR_ROWS + 2 * RADIUS];
  const AcuitySiftPlanes &planes = args.planes;
  const int thread = (int)threadIdx.x;
  const int left = planes.wanted.x + (int)blockIdx.x * width;
  const int top = planes.wanted.y + (int)blockIdx.y * ACUITY_SIFT_BLUR_ROWS;
  const int column = thread % ACUITY_SIFT_BLUR_COLUMNS;
  const int first_row = thread / ACUITY_SIFT_BLUR_COLUMNS * BLUR_RUN;

  if (thread < ACUITY_SIFT_BLUR_ROWS + 2 * RADIUS)
    row_starts[thread]
        = planes.pitch
          * acuity_sift_reflect (top - RADIUS + thread, planes.known.y, planes.known.height);
  __syncthreads ();
  blur_down<RADIUS> (args, left - apron + column, row_starts + first_row,
                     (float *)tile[first_row] + column);
  __syncthreads ();

  for (int i = thread; i < ACUITY_SIFT_BLUR_ROWS * width / 4; i += ACUITY_THREADS)
    {
      const int row = i / (width / 4);
      const int group = i % (width / 4);

      if (left + 4 * group < planes.wanted.x + planes.wanted.width
          && top + row < planes.wanted.y + planes.wanted.height)
        ((float4 *)(planes.to + (size_t)(top + row) * planes.pitch + left))[group]
            = blur_across<RADIUS, apron> (args, &tile[row][group]);
    }
}

#define BLUR_KERNEL(radius)                                                                        \
  ACUITY_KERNEL (blur_##radius, AcuitySiftBlurArgs, ACUITY_THREADS, 4)                             \
  {                                                                                                \
    blur_fixed<radius> (args);                                                                     \
  }
ACUITY_SIFT_FIXED_RADII (BLUR_KERNEL)

ACUITY_KERNEL (blur_wide, AcuitySiftWideBlurArgs, ACUITY_THREADS, 1)
{
  const int rows = ACUITY_SIFT_WIDE_BLUR_ROWS;
  __shared__ float tile[rows][ACUITY_SIFT_WIDE_BLUR_WIDTH + 2 * ACUITY_SIFT_MAX_RADIUS];
  const AcuitySiftPlanes &planes = args.planes;
  const int radius = args.gaussian.radius;
  const int left = planes.wanted.x + (int)blockIdx.x * ACUITY_SIFT_WIDE_BLUR_WIDTH;
  const int top = planes.wanted.y + (int)blockIdx.y * rows;
  const int width
      = acuity_min (ACUITY_SIFT_WIDE_BLUR_WIDTH, planes.wanted.x + planes.wanted.width - left);

  for (int x = (int)threadIdx.x; x < width + 2 * radius; x += ACUITY_THREADS)
    {
      const float *column
          = planes.from
            + acuity_sift_reflect (left - radius + x, planes.known.x, planes.known.width);
      float sums[rows] = {};

      for (int i = -radius; i < radius + rows; i++)
        {
          const float value
              = column[(size_t)planes.pitch
                       * acuity_sift_reflect (top + i, planes.known.y, planes.known.height)];

          ACUITY_UNROLL
          for (int row = 0; row < rows; row++)
            if (abs (i - row) <= radius)
              sums[row] += args.gaussian.weights[abs (i - row)] * value;
        }
      ACUITY_UNROLL
      for (int row = 0; row < rows; row++)
        tile[row][x] = sums[row];
    }
  __syncthreads ();

  for (int row = 0; row < rows && top + row < planes.wanted.y + planes.wanted.height; row++)
    for (int x = (int)threadIdx.x; x < width; x += ACUITY_THREADS)
      {
        float sum = 0.0F;

        for (int i = -radius; i <= radius; i++)
          sum += args.gaussian.weights[abs (i)] * tile[row][x + radius + i];
        planes.to[(size_t)(top + row) * planes.pitch + left + x] = sum;
      }
}
