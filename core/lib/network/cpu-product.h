/* The matrix product at the heart of every layer on the processor. */
#pragma once

#include "core/cpu/stages.h"
#include "core/lib/network/stages.h"

#define GROUP NETWORK_CPU_GROUP
#define VECTORS (GROUP / ACUITY_LANES) /* In a group. */

/* The sums in registers: rows of the product, and two vectors of its columns. */
#define ROWS (ACUITY_LANES == 16 ? 12 : 6)
#define COLUMNS (2 * ACUITY_LANES)
/* The rows that share one reading of the weights. */
#define BATCH (4 * ROWS)

/* A batch's rows of one group of channels. A matrix is an array of these. */
typedef struct
{
  AcuityVector rows[BATCH][VECTORS];
} Panel;

/* `weights` has COLUMNS for each input. While it is read, a share of the next is fetched. */
ACUITY_ALWAYS_INLINE void
multiply_rows (const Panel *from, int groups, int first_row, const AcuityVector *weights, Panel *to,
               int first_vector)
{
  const char *ahead
      = (const char *)(weights + (gsize)2 * GROUP * groups + (gsize)first_row / ROWS * 8 * groups);
  AcuityVector sums[ROWS][2] = { { { 0 } } };

  for (int group = 0; group < groups; group++, ahead += 8 * sizeof *weights)
    {
      const float *values = (const float *)from[group].rows[first_row];

      ACUITY_UNROLL
      for (gsize line = 0; line < 8 * sizeof *weights; line += 64)
        __builtin_prefetch (ahead + line, 0, 2);
#pragma GCC unroll 4
      for (int k = 0; k < GROUP; k++, weights += 2)
        {
          ACUITY_UNROLL
          for (int row = 0; row < ROWS; row++)
            {
              sums[row][0] += values[row * GROUP + k] * weights[0];
              sums[row][1] += values[row * GROUP + k] * weights[1];
              ACUITY_IN_REGISTER (sums[row][0]);
              ACUITY_IN_REGISTER (sums[row][1]);
            }
        }
    }
  ACUITY_UNROLL
  for (int row = 0; row < ROWS; row++)
    for (int i = 0, vector = first_vector; i < 2; i++, vector++)
      to[vector / VECTORS].rows[first_row + row][vector % VECTORS] = sums[row][i];
}

/* Of the first `rows`, and up to ROWS - 1 more. `columns` is a multiple of COLUMNS. */
static __attribute__ ((noinline, unused)) void
multiply (const Panel *from, int rows, int inputs, const float *weights, int columns, Panel *to)
{
  for (int column = 0; column < columns; column += COLUMNS)
    for (int row = 0; row < rows; row += ROWS)
      multiply_rows (from, inputs / GROUP, row,
                     (const AcuityVector *)(weights + (gsize)column * inputs), to,
                     column / ACUITY_LANES);
}
