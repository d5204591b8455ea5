/* Activations, for the engine and for the formulas that feed it and read it. */
#pragma once

#include "core/formula.h"

/* Channels lie in groups. Each group is a picture of its own, with its channels side by side. The
 * card holds halves, and the processor floats. */
#define NETWORK_CARD_GROUP 8
#define NETWORK_CPU_GROUP 16

typedef struct
{
  void *data;
  AcuityRect rect; /* Counted from the picture's corner, in the pixels of its own level. */
  int channels;    /* A multiple of 16. */
} AcuityTensor;

/* Counted in the channels of one group and pixel. */
ACUITY_FORMULA size_t
network_place (const AcuityTensor *tensor, int group, int x, int y)
{
  return ((size_t)group * tensor->rect.height + (y - tensor->rect.y)) * tensor->rect.width
         + (x - tensor->rect.x);
}

ACUITY_FORMULA int
network_holds (AcuityRect rect, int x, int y)
{
  return (unsigned)(x - rect.x) < (unsigned)rect.width
         && (unsigned)(y - rect.y) < (unsigned)rect.height;
}

/* Of a finite half. */
ACUITY_FORMULA float
network_widen (uint16_t half)
{
  float value;
#ifdef __CUDA_ARCH__
  asm ("{ .reg .f16 h; mov.b16 h, %1; cvt.f32.f16 %0, h; }" : "=f"(value) : "h"(half));
#else
  const uint32_t bits = (uint32_t)(half & 0x8000) << 16 | (uint32_t)(half & 0x7FFF) << 13;

  memcpy (&value, &bits, sizeof value);
  value *= 0x1p112F;
#endif
  return value;
}

#define NETWORK_LARGEST 65504.0F

#ifdef __cplusplus

/* Two halves. Values stop at the largest, so that none overflows. */
static __device__ __forceinline__ uint32_t
network_narrow (float first, float second, bool is_rectified)
{
  uint32_t both;

#if __CUDA_ARCH__ >= 800
  asm ("cvt.rn.f16x2.f32 %0, %2, %1; max.f16x2 %0, %0, %3; min.f16x2 %0, %0, %4;"
       : "=&r"(both)
       : "f"(first), "f"(second), "r"(is_rectified ? 0 : 0xFBFFFBFF), "r"(0x7BFF7BFF));
#else
  first = fminf (fmaxf (first, is_rectified ? 0 : -NETWORK_LARGEST), NETWORK_LARGEST);
  second = fminf (fmaxf (second, is_rectified ? 0 : -NETWORK_LARGEST), NETWORK_LARGEST);
#ifdef __CUDACC__
  asm ("{ .reg .f16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; mov.b32 %0, {a, b}; }"
       : "=r"(both)
       : "f"(first), "f"(second));
#else
  const _Float16 halves[] = { (_Float16)first, (_Float16)second };

  memcpy (&both, halves, sizeof both);
#endif
#endif
  return both;
}

static __device__ __forceinline__ uint4
network_narrow_group (const float *values, bool is_rectified)
{
  return { network_narrow (values[0], values[1], is_rectified),
           network_narrow (values[2], values[3], is_rectified),
           network_narrow (values[4], values[5], is_rectified),
           network_narrow (values[6], values[7], is_rectified) };
}

static __device__ __forceinline__ void
network_widen_group (uint4 group, float *values)
{
  const uint32_t pairs[] = { group.x, group.y, group.z, group.w };

  ACUITY_UNROLL
  for (int i = 0; i < NETWORK_CARD_GROUP; i++)
    values[i] = network_widen ((uint16_t)(pairs[i / 2] >> (i % 2 * 16)));
}

static __device__ __forceinline__ uint4 *
network_group (const AcuityTensor *tensor, int group, int x, int y)
{
  return (uint4 *)tensor->data + network_place (tensor, group, x, y);
}

#define NETWORK_FORMULA static __device__ __forceinline__
#else
#define NETWORK_FORMULA ACUITY_FORMULA
#endif

/* Sets 16 channels of a pixel, from `first` on. */
NETWORK_FORMULA void
network_put (const AcuityTensor *tensor, int first, int x, int y, const float *values)
{
#ifdef __cplusplus
  ACUITY_UNROLL
  for (int i = 0; i < 16; i += NETWORK_CARD_GROUP)
    *network_group (tensor, (first + i) / NETWORK_CARD_GROUP, x, y)
        = network_narrow_group (values + i, false);
#else
  memcpy ((float *)tensor->data + 16 * network_place (tensor, first / 16, x, y), values,
          16 * sizeof *values);
#endif
}

NETWORK_FORMULA float
network_get (const AcuityTensor *tensor, int channel, int x, int y)
{
#ifdef __cplusplus
  return network_widen (((const uint16_t *)network_group (tensor, channel / NETWORK_CARD_GROUP, x,
                                                          y))[channel % NETWORK_CARD_GROUP]);
#else
  return (
      (const float *)tensor->data)[16 * network_place (tensor, channel / 16, x, y) + channel % 16];
#endif
}
