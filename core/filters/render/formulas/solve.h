/* Normal equations. Each row of `system` has `columns` places: the upper triangle of a positive
 * definite matrix of `size`, and then the right-hand sides. The loops unroll, so that the card
 * keeps the system in registers. */
#pragma once

#include "core/real.h"

ACUITY_FORMULA void
clear_system (Real *system, int count)
{
  ACUITY_UNROLL
  for (int i = 0; i < count; i++)
    system[i] = real_of (0);
}

/* Adds one sample's products. */
ACUITY_FORMULA void
add_weighted (Real *system, int size, int columns, const Real *sample, Real weight)
{
  ACUITY_UNROLL
  for (int i = 0; i < size; i++)
    {
      ACUITY_UNROLL
      for (int j = 0; j < columns; j++)
        if (j >= i)
          system[i * columns + j] += weight * sample[i] * sample[j];
    }
}

/* Adds the products of `count` samples, each a row of `columns` values. */
ACUITY_FORMULA void
add_products (Real *system, int size, int columns, const Real *samples, int count)
{
  ACUITY_UNROLL
  for (int i = 0; i < size; i++)
    {
      Real sums[16];

      ACUITY_UNROLL
      for (int j = 0; j < columns; j++)
        if (j >= i)
          sums[j] = system[i * columns + j];
      for (int n = 0; n < count; n++)
        {
          ACUITY_UNROLL
          for (int j = 0; j < columns; j++)
            if (j >= i)
              sums[j] += samples[n * columns + i] * samples[n * columns + j];
        }
      ACUITY_UNROLL
      for (int j = 0; j < columns; j++)
        if (j >= i)
          system[i * columns + j] = sums[j];
    }
}

/* Symmetric elimination. Each right-hand side becomes its solution. */
ACUITY_FORMULA void
solve (Real *system, int size, int columns)
{
  ACUITY_UNROLL
  for (int i = 0; i < size; i++)
    {
      const Real inverse = system[i * columns + i] = 1.0F / system[i * columns + i];

      ACUITY_UNROLL
      for (int k = 0; k < size; k++)
        {
          ACUITY_UNROLL
          for (int j = 0; j < columns; j++)
            if (k > i && j >= k)
              system[k * columns + j]
                  -= system[i * columns + k] * inverse * system[i * columns + j];
        }
    }
  ACUITY_UNROLL
  for (int side = size; side < columns; side++)
    {
      ACUITY_UNROLL
      for (int i = size - 1; i >= 0; i--)
        {
          ACUITY_UNROLL
          for (int j = 0; j < size; j++)
            if (j > i)
              system[i * columns + side] -= system[i * columns + j] * system[j * columns + side];
          system[i * columns + side] *= system[i * columns + i];
        }
    }
}
