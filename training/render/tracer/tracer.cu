/* A small path tracer for training pairs, as a library. A C++ compiler makes it for the processor.
 */
#include "compose.h"
#include "paths.h"

extern "C" int
scene_bytes ()
{
  return sizeof (Scene);
}

extern "C" void
compose (uint32_t seed, int n_photos, Scene *scene)
{
  *scene = Composer{ stir (seed), n_photos }.compose ();
}

/* All but `size` and `seed` are in the device's memory. */
struct Order
{
  const Scene *scenes;
  const uint8_t *photos;
  const int *samples; /* For each scene. */
  Pixel *pixels;
  int size;
  uint32_t seed;

  BOTH void
  fill (const Scene &scene, int x, int y, int index) const
  {
    pixels[((size_t)index * size + y) * size + x]
        = trace_pixel (scene, photos, x, y, size, samples[index], stir (seed + stir (index)));
  }
};

#ifdef __CUDACC__
__global__ void __launch_bounds__ (128, 4) trace_kernel (Order order)
{
  __shared__ Scene scene;

  for (unsigned i = threadIdx.y * 8 + threadIdx.x; i < sizeof scene / 4; i += 128)
    ((uint32_t *)&scene)[i] = ((const uint32_t *)&order.scenes[blockIdx.z])[i];
  __syncthreads ();
  order.fill (scene, blockIdx.x * 8 + threadIdx.x, blockIdx.y * 16 + threadIdx.y, blockIdx.z);
}
#endif

/* `size` is a multiple of 16. Returns CUDA's error, or 0. */
extern "C" int
trace (const Scene *scenes, const uint8_t *photos, const int *samples, Pixel *pixels, int count,
       int size, uint32_t seed)
{
  const Order order = { scenes, photos, samples, pixels, size, seed };

#ifdef __CUDACC__
  trace_kernel<<<dim3 (size / 8, size / 16, count), dim3 (8, 16)>>> (order);
  return cudaGetLastError ();
#else
  for (int i = 0; i < count * size * size; i++)
    order.fill (scenes[i / size / size], i % size, i / size % size, i / size / size);
  return 0;
#endif
}
