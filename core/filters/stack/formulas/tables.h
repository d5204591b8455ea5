/* Reading between the entries of a table, and between the cells of a map. */
#pragma once

#include "core/filters/stack/stages.h"
#include "core/real.h"

/* The line through the two entries around `at`, or through the two at an end. NaN is safe. */
ACUITY_FORMULA Real
stack_between (const float *row, int steps, Real at)
{
  const Real inside = real_clamp (at, 0, (float)acuity_max (steps - 1, 0));
  const float *next = row + (steps > 0);
  Real whole = inside;
  Real low = inside;
  Real high = inside;

#if REAL_LANES == 16
  const __m512i index = _mm512_cvttps_epi32 (inside);

  whole = _mm512_cvtepi32_ps (index);
  low = _mm512_i32gather_ps (index, row, 4);
  high = _mm512_i32gather_ps (index, next, 4);
#elif REAL_LANES == 8
  const __m256i index = _mm256_cvttps_epi32 (inside);

  whole = _mm256_cvtepi32_ps (index);
  low = _mm256_i32gather_ps (row, index, 4);
  high = _mm256_i32gather_ps (next, index, 4);
#else
  for (int i = 0; i < REAL_LANES; i++)
    {
      const int index = (int)REAL_LANE (inside, i);

      REAL_LANE (whole, i) = (float)index;
      REAL_LANE (low, i) = row[index];
      REAL_LANE (high, i) = next[index];
    }
#endif
  return real_mix (low, high, at - whole);
}

/* Past its ends, a table goes straight on. */
ACUITY_FORMULA Real
stack_look_up (const AcuityStackTables *tables, int row, Real tone)
{
  return stack_between (acuity_row (&tables->rows, 0, row), ACUITY_STACK_STEPS,
                        tone * tables->steps_a_unit);
}

/* Here it keeps its last value. */
ACUITY_FORMULA Real
stack_noise_at (const AcuityStackTables *tables, int color, Real tone)
{
  return stack_between (acuity_row (&tables->rows, 0, ACUITY_TABLE_NOISE + color),
                        ACUITY_STACK_STEPS,
                        real_clamp (tone * tables->steps_a_unit, 0, ACUITY_STACK_STEPS));
}

/* Places are found among all cells and then moved, so that they are the same in every tile. */
ACUITY_FORMULA Real
stack_map_at (const AcuityStackMap *map, int x, int y)
{
  const AcuityImage *cells = &map->cells;
  const float halves = (float)(2 * map->side);
  const Real across = real_clamp (real_ramp (2 * x + map->x, 2) / halves - (float)map->left, 0,
                                  (float)(cells->width - 1));
  const float place = (float)(2 * y + map->y) / halves - (float)map->top;
  const float down = place > 0 ? place : 0;
  const int row = acuity_min ((int)down, cells->height - 1);
  const int below = acuity_min (row + 1, cells->height - 1);

  return real_mix (stack_between (acuity_row (cells, 0, row), cells->width - 1, across),
                   stack_between (acuity_row (cells, 0, below), cells->width - 1, across),
                   real_of (down - (float)row));
}

/* From 0 at `start` to 1 at `end`. */
ACUITY_FORMULA Real
stack_ramp (Real value, float start, float end)
{
  return real_clamp ((value - start) * (1.0F / (end - start)), 0, 1);
}
