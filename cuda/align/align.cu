/* Reducing, matching and resampling. */
#include "cuda/align/kernels.h"

ACUITY_KERNEL (reduce_to_grey, AcuityReduction, ACUITY_THREADS, 1)
{
  int x;
  int y;

  if (acuity_own_pixel (args.to, x, y))
    acuity_row (&args.to, 0, y)[x] = acuity_reduce_pixel (&args, args.from.planes, x, y);
}

/* ---- Matching ---- */

constexpr int descriptor_words = ACUITY_ALIGN_DESCRIPTOR / 4;

static __device__ __forceinline__ uint32_t
add_byte_products (uint32_t a, uint32_t b, uint32_t sum)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  return __dp4a (a, b, sum);
#else
  for (int shift = 0; shift < 32; shift += 8)
    sum += (a >> shift & 255) * (b >> shift & 255);
  return sum;
#endif
}

static __device__ __forceinline__ int
descriptor_product (const uint32_t *a, const uint32_t *b)
{
  uint32_t sum = 0;

  ACUITY_UNROLL
  for (int i = 0; i < descriptor_words; i++)
    sum = add_byte_products (a[i], b[i], sum);
  return (int)sum;
}

/* A query stays in registers, and all threads read the same candidate at once. */
ACUITY_KERNEL (search_chunks, AcuityNearestArgs, ACUITY_THREADS, 1)
{
  __shared__ uint32_t chunk[ACUITY_ALIGN_CHUNK][descriptor_words];
  __shared__ int squares[ACUITY_ALIGN_CHUNK];
  const int thread = (int)threadIdx.x;
  const int first = (int)blockIdx.y * ACUITY_ALIGN_CHUNK;
  const int count = acuity_min (args.n_candidates - first, ACUITY_ALIGN_CHUNK);
  const int own = (int)blockIdx.x * ACUITY_THREADS + thread;
  AcuityNearest nearest = ACUITY_NO_NEAREST;
  uint32_t query[descriptor_words];

  for (int i = thread; i < count * descriptor_words; i += ACUITY_THREADS)
    chunk[i / descriptor_words][i % descriptor_words]
        = args.candidates[first * descriptor_words + i];
  __syncthreads ();
  if (thread < count)
    squares[thread] = descriptor_product (chunk[thread], chunk[thread]);
  __syncthreads ();
  if (own >= args.n_queries)
    return;

  ACUITY_UNROLL
  for (int i = 0; i < descriptor_words; i++)
    query[i] = args.queries[own * descriptor_words + i];
  const int square = descriptor_product (query, query);

  for (int c = 0; c < count; c++)
    acuity_nearest_offer (&nearest, first + c,
                          square + squares[c] - 2 * descriptor_product (query, chunk[c]));
  args.nearest[blockIdx.y * args.n_queries + own] = nearest;
}

ACUITY_KERNEL (merge_chunks, AcuityNearestArgs, ACUITY_THREADS, 1)
{
  const int own = (int)(blockIdx.x * ACUITY_THREADS + threadIdx.x);
  AcuityNearest nearest = ACUITY_NO_NEAREST;

  if (own >= args.n_queries)
    return;
  for (int i = 0; i < acuity_divide_up (args.n_candidates, ACUITY_ALIGN_CHUNK); i++)
    {
      const AcuityNearest part = args.nearest[i * args.n_queries + own];

      acuity_nearest_offer (&nearest, part.index, part.distance);
      acuity_nearest_offer (&nearest, part.index, part.second_distance);
    }
  args.nearest[own] = nearest;
}

/* ---- Resampling: neighbouring threads read nearly the same pixels, which the cache holds ---- */

static __device__ __forceinline__ void
sample_unstretched (const AcuityWarp &warp, AcuityWarpSpot spot, float sums[4])
{
  const float *down = warp.lanczos->weights[spot.y % ACUITY_PHASES];
  const float *first = acuity_row (&warp.from, 0, spot.y / ACUITY_PHASES - (ACUITY_LOBES - 1))
                       + (spot.x / ACUITY_PHASES - (ACUITY_LOBES - 1));
  float across[ACUITY_TAPS];

  ACUITY_UNROLL
  for (int i = 0; i < ACUITY_TAPS; i++)
    across[i] = warp.lanczos->weights[spot.x % ACUITY_PHASES][i];
  for (int j = 0; j < ACUITY_TAPS; j++)
    {
      ACUITY_UNROLL
      for (int c = 0; c < 4; c++)
        if (c < warp.from.planes)
          {
            const float *row = first + c * warp.from.plane_size + j * warp.from.pitch;
            float sum = 0.0F;

            ACUITY_UNROLL
            for (int i = 0; i < ACUITY_TAPS; i++)
              sum += across[i] * __ldg (row + i);
            sums[c] += down[j] * sum;
          }
    }
}

static __device__ __forceinline__ AcuityWarpSpot
find_spot (const AcuityWarp &warp, int x, int y)
{
  if (warp.mesh.nodes)
    {
      const AcuityOffset place = acuity_mesh_at (&warp.mesh, x, y);

      return acuity_warp_spot_at (&warp, place.x, place.y);
    }
  return acuity_warp_spot (&warp, x, y,
                           warp.field.nudges
                               ? acuity_field_at (&warp.field, warp.to_x + x, warp.to_y + y)
                               : AcuityOffset{ 0.0F, 0.0F });
}

ACUITY_KERNEL (warp_pixels, AcuityWarp, ACUITY_THREADS, 2)
{
  float sums[4] = { 0.0F, 0.0F, 0.0F, 0.0F };
  int x;
  int y;

  if (!acuity_own_pixel (args.to, x, y))
    return;

  const AcuityWarpSpot spot = find_spot (args, x, y);

  if (spot.coverage > 0.0F && args.stretch == 1.0F)
    sample_unstretched (args, spot, sums);
  if (spot.coverage > 0.0F && (args.stretch != 1.0F || !acuity_warp_is_finite (sums)))
    acuity_warp_sample (&args, spot, sums);
  acuity_warp_store (&args, args.from.planes, x, y, sums, spot.coverage);
}
