/* Included before each .cu file, this lets a C++ compiler build it for the emulator. */
#pragma once

#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
#define __device__
#define __forceinline__ inline
#define __shared__ static /* One block runs at a time. */

#define ACUITY_KERNEL(name, Args, threads, blocks_at_once) extern "C" void name (const Args &args)

struct Index
{
  unsigned x, y, z;
};

struct alignas (16) float4
{
  float x, y, z, w;
};

extern "C" Index threadIdx, blockIdx, gridDim;
extern "C" void __syncthreads ();

template <typename T>
inline T
__ldg (const T *at)
{
  return *at;
}
// NOLINTEND(bugprone-reserved-identifier)

inline float4
make_float4 (float x, float y, float z, float w)
{
  return { x, y, z, w };
}

inline void
atomicOr (int *at, int bits)
{
  *at |= bits;
}
