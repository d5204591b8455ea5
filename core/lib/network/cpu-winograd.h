/* Winograd's minimal filtering, after Lavin and Gray (2016): a square of 2 or 4 pixels a side takes
 * (side + 2) squared products in place of 9 for each pixel. These are the transforms along one
 * axis, in place, of values that lie `step` apart. */
#pragma once

#include "core/cpu/stages.h"

/* From 3 taps to side + 2 values. */
ACUITY_ALWAYS_INLINE void
winograd_taps (AcuityVector *v, gsize step, int side)
{
  const AcuityVector a = v[0];
  const AcuityVector b = v[step];
  const AcuityVector c = v[2 * step];

  v[(side + 1) * step] = c;
  if (side == 2)
    {
      v[step] = (a + c + b) * 0.5F;
      v[2 * step] = (a + c - b) * 0.5F;
      return;
    }
  v[0] = a * 0.25F;
  v[step] = (a + c + b) * (-1.0F / 6);
  v[2 * step] = (a + c - b) * (-1.0F / 6);
  v[3 * step] = (a + 4 * c + 2 * b) * (1.0F / 24);
  v[4 * step] = (a + 4 * c - 2 * b) * (1.0F / 24);
}

/* Of side + 2 pixels. */
ACUITY_ALWAYS_INLINE void
winograd_inputs (AcuityVector *v, gsize step, int side)
{
  const AcuityVector a = v[0];
  const AcuityVector b = v[step];
  const AcuityVector c = v[2 * step];
  const AcuityVector d = v[3 * step];

  if (side == 2)
    {
      v[0] = a - c;
      v[step] = b + c;
      v[2 * step] = c - b;
      v[3 * step] = b - d;
      return;
    }

  const AcuityVector near_even = v[4 * step] - 4 * c;
  const AcuityVector near_odd = d - 4 * b;
  const AcuityVector far_even = v[4 * step] - c;
  const AcuityVector far_odd = d - b;

  v[0] = 4 * (a - c) + far_even;
  v[step] = near_even + near_odd;
  v[2 * step] = near_even - near_odd;
  v[3 * step] = far_even + 2 * far_odd;
  v[4 * step] = far_even - 2 * far_odd;
  v[5 * step] = (v[5 * step] - d) - 4 * far_odd;
}

/* From side + 2 sums to `side` pixels. */
ACUITY_ALWAYS_INLINE void
winograd_outputs (AcuityVector *v, gsize step, int side)
{
  const AcuityVector near_sum = v[step] + v[2 * step];
  const AcuityVector near_gap = v[step] - v[2 * step];

  if (side == 2)
    {
      v[0] += near_sum;
      v[step] = near_gap - v[3 * step];
      return;
    }

  const AcuityVector far_sum = v[3 * step] + v[4 * step];
  const AcuityVector far_gap = v[3 * step] - v[4 * step];

  v[0] += near_sum + far_sum;
  v[step] = near_gap + 2 * far_gap;
  v[2 * step] = near_sum + 4 * far_sum;
  v[3 * step] = near_gap + 8 * far_gap + v[5 * step];
}
