/* Halving and doubling with Burt and Adelson's kernel, (1 4 6 4 1) / 16. */
#pragma once

#include "core/real.h"

/* Of two reals that follow each other: the even pixels, and the odd ones. Then the first halves of
 * two reals, pixel by pixel in turns, from the place `x` on. */
#if REAL_LANES == 1
#define STACK_EVENS(a, b) (a)
#define STACK_ODDS(a, b) (b)
#define STACK_ZIP(a, b, x) ((x) % 2 ? (b) : (a))
#elif REAL_LANES == 4
#define STACK_EVENS(a, b) __builtin_shufflevector (a, b, 0, 2, 4, 6)
#define STACK_ODDS(a, b) __builtin_shufflevector (a, b, 1, 3, 5, 7)
#define STACK_ZIP(a, b, x) __builtin_shufflevector (a, b, 0, 4, 1, 5)
#elif REAL_LANES == 8
#define STACK_EVENS(a, b) __builtin_shufflevector (a, b, 0, 2, 4, 6, 8, 10, 12, 14)
#define STACK_ODDS(a, b) __builtin_shufflevector (a, b, 1, 3, 5, 7, 9, 11, 13, 15)
#define STACK_ZIP(a, b, x) __builtin_shufflevector (a, b, 0, 8, 1, 9, 2, 10, 3, 11)
#else
#define STACK_EVENS(a, b)                                                                          \
  __builtin_shufflevector (a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30)
#define STACK_ODDS(a, b)                                                                           \
  __builtin_shufflevector (a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31)
#define STACK_ZIP(a, b, x)                                                                         \
  __builtin_shufflevector (a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
#endif

/* 16 times the kernel's sum. */
ACUITY_FORMULA Real
stack_binomial (Real a, Real b, Real c, Real d, Real e)
{
  return (a + e) + 4.0F * (b + d) + 6.0F * c;
}

ACUITY_FORMULA Real
stack_five_rows (const float *at, size_t pitch)
{
  return stack_binomial (real_load (at), real_load (at + pitch), real_load (at + 2 * pitch),
                         real_load (at + 3 * pitch), real_load (at + 4 * pitch));
}

/* Around (x + 2, y + 2). */
ACUITY_FORMULA Real
stack_blur (const AcuityImage *from, int plane, int x, int y)
{
  Real columns[5];

  ACUITY_UNROLL
  for (int i = 0; i < 5; i++)
    columns[i] = stack_five_rows (acuity_row (from, plane, y) + x + i, from->pitch);
  return stack_binomial (columns[0], columns[1], columns[2], columns[3], columns[4]) * (1.0F / 256);
}

/* Around (2 x + 2, 2 y + 2). */
ACUITY_FORMULA Real
stack_halve (const AcuityImage *from, int plane, int x, int y)
{
  const float *at = acuity_row (from, plane, 2 * y) + (ptrdiff_t)2 * x;
  Real first[3];
  Real next[3];

  ACUITY_UNROLL
  for (ptrdiff_t i = 0; i < 3; i++)
    {
      first[i] = stack_five_rows (at + 2 * i, from->pitch);
      next[i] = stack_five_rows (at + 2 * i + REAL_LANES, from->pitch);
    }
  return stack_binomial (STACK_EVENS (first[0], next[0]), STACK_ODDS (first[0], next[0]),
                         STACK_EVENS (first[1], next[1]), STACK_ODDS (first[1], next[1]),
                         STACK_EVENS (first[2], next[2]))
         * (1.0F / 256);
}

/* At (x / 2 + 1, y / 2 + 1). */
ACUITY_FORMULA Real
stack_double (const AcuityImage *from, int plane, int x, int y)
{
  const float *at = acuity_row (from, plane, y / 2) + x / 2;
  Real columns[3];
  Real on;
  Real between;

  ACUITY_UNROLL
  for (int i = 0; i < 3; i++)
    {
      const Real middle = real_load (at + i + from->pitch);
      const Real last = real_load (at + i + 2 * from->pitch);

      columns[i] = y % 2 ? 4.0F * (middle + last) : (real_load (at + i) + last) + 6.0F * middle;
    }
  on = (columns[0] + columns[2]) + 6.0F * columns[1];
  between = 4.0F * (columns[1] + columns[2]);
  return STACK_ZIP (on, between, x) * (1.0F / 64);
}
