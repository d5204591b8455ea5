/* Included before each .cu file, this lets a C++ compiler build it for the emulator. */
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
#define __device__
#define __forceinline__ inline
#define __shared__ static /* One block runs at a time. */

#define ACUITY_KERNEL(name, Args, threads, blocks_at_once) extern "C" void name (const Args &args)

struct Index
{
  unsigned x, y, z;
};

struct alignas (8) float2
{
  float x, y;
};

struct alignas (16) float4
{
  float x, y, z, w;
};

struct alignas (16) uint4
{
  unsigned x, y, z, w;
};

extern "C" Index threadIdx, blockIdx, gridDim;
extern "C" void __syncthreads ();

template <typename T>
inline T
__ldg (const T *at)
{
  return *at;
}

inline int
__ffs (int bits)
{
  return __builtin_ffs (bits);
}

inline float
__uint_as_float (unsigned bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

inline unsigned
__float2uint_rn (float value)
{
  return value > 0.0F ? (unsigned)llrintf (value) : 0;
}
// NOLINTEND(bugprone-reserved-identifier)

inline float2
make_float2 (float x, float y)
{
  return { x, y };
}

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

template <typename T>
inline T
atomicAdd (T *at, T value)
{
  return (*at += value) - value;
}

inline void
atomicMax (unsigned *at, unsigned value)
{
  *at = *at > value ? *at : value;
}
