/* Four floats at once, for code that is compiled for one instruction set only. */
#pragma once

#include <stdint.h>

typedef float AcuityFour __attribute__ ((vector_size (16)));
typedef float AcuityFourAnywhere __attribute__ ((vector_size (16), aligned (4), may_alias));

static inline AcuityFour
acuity_four_at (const float *first)
{
  return *(const AcuityFourAnywhere *)first;
}

static inline float
acuity_four_total (AcuityFour four)
{
  return (four[0] + four[1]) + (four[2] + four[3]);
}

/* `value`, but 0 where `probe` is NaN. */
static inline AcuityFour
acuity_four_where (AcuityFour probe, AcuityFour value)
{
  typedef int32_t Bits __attribute__ ((vector_size (16)));

  return (AcuityFour)((probe == probe) & (Bits)value); // NOLINT(misc-redundant-expression)
}

/* The cubic B-spline's weights, times 6. It blurs alike at every phase, where a kernel that
 * interpolates would draw a fit towards whole or half pixels. */
static inline AcuityFour
acuity_four_spline (float t)
{
  return (((AcuityFour){ -1, 3, -3, 1 } * t + (AcuityFour){ 3, -6, 3, 0 }) * t
          + (AcuityFour){ -3, 0, 3, 0 })
             * t
         + (AcuityFour){ 1, 4, 1, 0 };
}

/* 36 times the spline's value, `x` and `y` past the second of 4 × 4 pixels. */
static inline float
acuity_spline_sample (const float *first, intptr_t pitch, float x, float y)
{
  const AcuityFour down = acuity_four_spline (y);

  return acuity_four_total (acuity_four_spline (x)
                            * (down[0] * acuity_four_at (first)
                               + down[1] * acuity_four_at (first + pitch)
                               + down[2] * acuity_four_at (first + 2 * pitch)
                               + down[3] * acuity_four_at (first + 3 * pitch)));
}
