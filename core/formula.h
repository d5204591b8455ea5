/* What the CPU and the CUDA kernels both compile: plain C types and per-pixel formulas, no GLib. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define ACUITY_FORMULA static __host__ __device__ __forceinline__
#define ACUITY_UNROLL _Pragma ("unroll")
#define ACUITY_NO_UNROLL _Pragma ("unroll 1")
#else
#define ACUITY_FORMULA static inline __attribute__ ((always_inline, unused))
#define ACUITY_UNROLL _Pragma ("GCC unroll 64")
#define ACUITY_NO_UNROLL
#endif

typedef struct
{
  int x, y, width, height;
} AcuityRect;

/* Planes of floats in a back end's memory; only that back end's stages may follow `data`. */
typedef struct
{
  float *data;
  int width, height, planes;
  size_t pitch;      /* Floats from one row to the next. */
  size_t plane_size; /* Floats from one plane to the next. */
} AcuityImage;

/* Rows are padded to whole groups of this many floats, and one more group follows the last row.
 * Stages may read and write that padding, so that their loops need no tail. */
#define ACUITY_ROW_GROUP 64

ACUITY_FORMULA float *
acuity_row (const AcuityImage *image, int plane, int y)
{
  return image->data + (size_t)plane * image->plane_size + (size_t)y * image->pitch;
}

ACUITY_FORMULA int
acuity_min (int a, int b)
{
  return a < b ? a : b;
}

ACUITY_FORMULA int
acuity_max (int a, int b)
{
  return a > b ? a : b;
}

ACUITY_FORMULA int
acuity_divide_up (int value, int divisor)
{
  return (value + divisor - 1) / divisor;
}

ACUITY_FORMULA int
acuity_round_up (int value, int step)
{
  return acuity_divide_up (value, step) * step;
}

/* The remainder that is never negative. */
ACUITY_FORMULA int
acuity_modulo (int value, int period)
{
  return (value % period + period) % period;
}

/* The position in 0 to size - 1 that `position` shows when both ends mirror, edge pixels twice. */
ACUITY_FORMULA int
acuity_mirror (int position, int size)
{
  const int folded = acuity_modulo (position, 2 * size);

  return acuity_min (folded, 2 * size - 1 - folded);
}

/* A layer's channels are grey or RGB, and then alpha if it has one. */
ACUITY_FORMULA int
acuity_color_channels (int channels)
{
  return channels < 3 ? 1 : 3;
}

ACUITY_FORMULA int
acuity_has_alpha (int channels)
{
  return channels == 2 || channels == 4;
}

/* Within a few units in the last place, for a divisor between 1e-37 and 1e37. */
#ifdef __CUDA_ARCH__
#define ACUITY_QUOTIENT(value, divisor) __fdividef (value, divisor)
#else
#define ACUITY_QUOTIENT(value, divisor) ((value) / (divisor))
#endif

ACUITY_FORMULA uint32_t
acuity_float_bits (float value)
{
  uint32_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

ACUITY_FORMULA int
acuity_is_finite (float value)
{
  return fabsf (value) < INFINITY;
}

/* Has no area where the two do not meet. */
ACUITY_FORMULA AcuityRect
acuity_rect_intersect (AcuityRect a, AcuityRect b)
{
  AcuityRect both;

  both.x = acuity_max (a.x, b.x);
  both.y = acuity_max (a.y, b.y);
  both.width = acuity_max (acuity_min (a.x + a.width, b.x + b.width) - both.x, 0);
  both.height = acuity_max (acuity_min (a.y + a.height, b.y + b.height) - both.y, 0);
  return both;
}
