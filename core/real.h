/* For formulas that are written once and vectorised by construction. A real is one float on the
 * card, and a vector of neighbouring pixels on the processor, where every pixel thus takes the same
 * instructions. Operators work on both; whatever branches or calls needs one of these functions. */
#pragma once

#include "core/formula.h"

#ifdef __cplusplus

#define REAL_LANES 1
typedef float Real;
typedef bool Truth;

ACUITY_FORMULA Real
real_pick (Truth condition, Real yes, Real no)
{
  return condition ? yes : no;
}

#define REAL_LANE(real, lane) (real)
#define REAL_FROM(value) (value)

#else

#include "core/cpu/stages.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define REAL_LANES ACUITY_LANES
typedef float Real __attribute__ ((vector_size (REAL_LANES * 4)));
typedef int32_t Truth __attribute__ ((vector_size (REAL_LANES * 4)));

ACUITY_FORMULA Real
real_pick (Truth condition, Real yes, Real no)
{
  return (Real)((condition & (Truth)yes) | (~condition & (Truth)no));
}

#define REAL_LANE(real, lane) ((real)[lane])
#define REAL_FROM(value) ((value) - (Real){ 0 })

#endif

#if defined(__cplusplus) || !defined(__x86_64__)
#elif REAL_LANES == 16
#define REAL_INSTRUCTION(name) _mm512_##name##_ps
#elif REAL_LANES == 8
#define REAL_INSTRUCTION(name) _mm256_##name##_ps
#else
#define REAL_INSTRUCTION(name) _mm_##name##_ps
#endif

ACUITY_FORMULA Real
real_of (float value)
{
  return REAL_FROM (value);
}

/* Only for skipping work that would change nothing: neighbours share the answer on the processor.
 */
ACUITY_FORMULA int
real_any (Truth condition)
{
  int any = 0;

  for (int i = 0; i < REAL_LANES; i++)
    any |= REAL_LANE (condition, i);
  return any;
}

ACUITY_FORMULA Real
real_min (Real a, Real b)
{
#ifdef REAL_INSTRUCTION
  return REAL_INSTRUCTION (min) (a, b);
#else
  return real_pick (a < b, a, b);
#endif
}

ACUITY_FORMULA Real
real_max (Real a, Real b)
{
#ifdef REAL_INSTRUCTION
  return REAL_INSTRUCTION (max) (a, b);
#else
  return real_pick (a > b, a, b);
#endif
}

ACUITY_FORMULA Real
real_sqrt (Real value)
{
#ifdef REAL_INSTRUCTION
  return REAL_INSTRUCTION (sqrt) (value);
#else
  for (int i = 0; i < REAL_LANES; i++)
    REAL_LANE (value, i) = sqrtf (REAL_LANE (value, i));
  return value;
#endif
}

ACUITY_FORMULA Real
real_log (Real value)
{
  for (int i = 0; i < REAL_LANES; i++)
    REAL_LANE (value, i) = logf (REAL_LANE (value, i));
  return value;
}

ACUITY_FORMULA Real
real_exp (Real value)
{
  for (int i = 0; i < REAL_LANES; i++)
    REAL_LANE (value, i) = expf (REAL_LANE (value, i));
  return value;
}

ACUITY_FORMULA Real
real_abs (Real value)
{
  return real_max (value, -value);
}

ACUITY_FORMULA Truth
real_is_finite (Real value)
{
  return real_abs (value) < INFINITY;
}

ACUITY_FORMULA Real
real_square (Real value)
{
  return value * value;
}

ACUITY_FORMULA Real
real_clamp (Real value, float low, float high)
{
  return real_min (real_max (value, real_of (low)), real_of (high));
}

ACUITY_FORMULA Real
real_mix (Real from, Real to, Real share)
{
  return from + (to - from) * share;
}

/* `first` for the first pixel, and `step` more for each further one. */
ACUITY_FORMULA Real
real_ramp (int first, int step)
{
  Real ramp = real_of (0);

  for (int i = 0; i < REAL_LANES; i++)
    REAL_LANE (ramp, i) = (float)(first + i * step);
  return ramp;
}

/* ---- Memory ---- */

ACUITY_FORMULA Real
real_load (const float *from)
{
#ifdef __cplusplus
  return *from;
#else
  return *(const AcuityVector *)from;
#endif
}

ACUITY_FORMULA Real
real_at (const AcuityImage *image, int plane, int x, int y)
{
  return real_load (acuity_row (image, plane, y) + x);
}

ACUITY_FORMULA void
real_put (const AcuityImage *image, int plane, int x, int y, Real value)
{
#ifdef __cplusplus
  acuity_row (image, plane, y)[x] = value;
#else
  *(AcuityVector *)(acuity_row (image, plane, y) + x) = value;
#endif
}

/* As those two, for pixels that lie `step` apart. */
ACUITY_FORMULA Real
real_gather (const AcuityImage *image, int plane, int x, int y, int step)
{
  const float *from = acuity_row (image, plane, y) + x;
  Real value = real_load (from);

  if (step > 1)
    for (ptrdiff_t i = 1; i < REAL_LANES; i++)
      REAL_LANE (value, i) = from[i * step];
  return value;
}

ACUITY_FORMULA void
real_scatter (const AcuityImage *image, int plane, int x, int y, int step, Real value)
{
  for (ptrdiff_t i = 0; i < REAL_LANES; i++)
    acuity_row (image, plane, y)[x + i * step] = REAL_LANE (value, i);
}
