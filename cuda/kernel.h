/* What every kernel and its launcher share. */
#pragma once

#include "core/formula.h"

#define ACUITY_THREADS 256

/* A kernel takes one structure, named `args`, which the C code declares too. The tests' emulator
 * has its own form of this macro. */
#ifndef ACUITY_KERNEL
#define ACUITY_KERNEL(name, Args, threads, blocks_at_once)                                         \
  extern "C" __global__ void __launch_bounds__ (threads, blocks_at_once) name (const Args args)
#endif

/* Kernels with one thread a pixel cover this much with a block. */
#define ACUITY_PIXEL_BLOCK_WIDTH 64
#define ACUITY_PIXEL_BLOCK_HEIGHT (ACUITY_THREADS / ACUITY_PIXEL_BLOCK_WIDTH)

#ifdef __cplusplus
/* This thread's pixel; false outside the image. */
static __device__ __forceinline__ bool
acuity_own_pixel (const AcuityImage &image, int &x, int &y)
{
  x = (int)(blockIdx.x * ACUITY_PIXEL_BLOCK_WIDTH + threadIdx.x % ACUITY_PIXEL_BLOCK_WIDTH);
  y = (int)(blockIdx.y * ACUITY_PIXEL_BLOCK_HEIGHT + threadIdx.x / ACUITY_PIXEL_BLOCK_WIDTH);
  return x < image.width && y < image.height;
}

/* Applies `formula` to each pixel of the image `to` of its arguments. */
#define ACUITY_PIXEL_KERNEL(name, Args, formula)                                                   \
  ACUITY_KERNEL (name, Args, ACUITY_THREADS, 1)                                                    \
  {                                                                                                \
    int x;                                                                                         \
    int y;                                                                                         \
                                                                                                   \
    if (acuity_own_pixel (args.to, x, y))                                                          \
      formula (&args, x, y);                                                                       \
  }
#endif
