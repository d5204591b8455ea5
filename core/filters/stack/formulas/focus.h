/* What a focus merge does to a layer beforehand, and its maps. */
#pragma once

#include "core/filters/stack/formulas/source.h"
#include "core/filters/stack/formulas/tables.h"

/* Where all layers are vetoed, all count again. */
#define STACK_LEAST_SAY 1e-4F

/* Pixels without alpha have one or three planes. */
ACUITY_FORMULA Real
stack_alpha_of (const AcuityImage *pixels, int x, int y)
{
  return acuity_has_alpha (pixels->planes) ? real_at (pixels, pixels->planes - 1, x, y)
                                           : real_of (1);
}

ACUITY_FORMULA void
acuity_stack_screen (const AcuityStackScreenArgs *args, int x, int y)
{
  const Real alpha = stack_alpha_of (&args->to, x, y);

  for (int c = 0; c < acuity_color_channels (args->to.planes) && args->tones.rows.data; c++)
    real_put (&args->to, c, x, y,
              alpha
                  * stack_look_up (&args->tones, ACUITY_TABLE_TONES + c,
                                   real_at (&args->to, c, x, y) / alpha));
  if (args->map.cells.data)
    real_put (&args->veto, 0, x, y,
              real_max (real_square (stack_map_at (&args->map, x, y)), real_of (STACK_LEAST_SAY)));
}

ACUITY_FORMULA void
acuity_stack_heal (const AcuityStackHealArgs *args, int x, int y)
{
  const Real across = real_ramp (x - args->spot.x, 1);
  const float down = (float)(y - args->spot.y);
  const Truth is_near
      = (across * across + down * down < 6.0F) & (real_ramp (x, 1) < (float)args->to.width);
  const Real alpha = stack_alpha_of (&args->to, x, y);

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < acuity_color_channels (args->to.planes))
      {
        const Real plane
            = across * args->spot.across[c] + (args->spot.color[c] + down * args->spot.down[c]);

        real_put (&args->to, c, x, y,
                  real_pick (is_near, plane * alpha, real_at (&args->to, c, x, y)));
      }
}

/* A layer fades in over the one below it, and ends where the one above is whole. */
ACUITY_FORMULA void
acuity_stack_chart (const AcuityStackChartArgs *args, int x, int y)
{
  const int colors = acuity_color_channels (args->to.planes);
  const Real depth = stack_map_at (&args->depth, x, y);
  const Real own = depth - (float)args->layer;
  const Real mask = real_pick (own < 0.999F, stack_ramp (own, -1, -0.001F), real_of (0));

  for (int c = 0; c < args->to.planes; c++)
    real_put (&args->to, c, x, y,
              c >= colors       ? real_of (1)
              : args->layer < 0 ? depth * args->scale
                                : mask);
}

/* ---- Scanning ---- */

/* How far a pixel lies above or below all eight that are two steps away, and its curvature. */
ACUITY_FORMULA Real
stack_spike (const float *at, ptrdiff_t pitch, Real *curvature)
{
  const Real own = real_load (at);
  Real low = real_of (INFINITY);
  Real high = real_of (-INFINITY);
  Real sum = real_of (0);

  ACUITY_UNROLL
  for (ptrdiff_t i = 0; i < 9; i++)
    if (i != 4)
      {
        const Real other = real_load (at + (i / 3 - 1) * 2 * pitch + (i % 3 - 1) * 2);

        low = real_min (low, other);
        high = real_max (high, other);
        sum += other;
      }
  *curvature += own - 0.125F * sum;
  return real_max (own - high, low - own);
}

ACUITY_FORMULA void
acuity_stack_scan (const AcuityStackScanArgs *args, int x, int y)
{
  const AcuityImage *samples = &args->samples;
  const int colors = samples->planes - 1;
  const int column = x + ACUITY_STACK_SCAN_MARGIN;
  Real sums[ACUITY_SCAN_PLANES] = { real_of (0) };

  for (int j = 0; j < args->side; j++)
    {
      const int row = y * args->side + j + ACUITY_STACK_SCAN_MARGIN;
      const Real alpha = real_at (samples, colors, column, row);
      Real curvature = real_of (0);
      Real spike = real_of (0);
      Truth is_whole;

      ACUITY_UNROLL
      for (int c = 0; c < 3; c++)
        {
          const float *at = acuity_row (samples, acuity_min (c, colors - 1), row) + column;
          const Real color
              = real_pick (alpha > 0.0F, real_clamp (real_load (at), 0, 16), real_of (0));

          sums[ACUITY_SCAN_LIGHT + c] += color * color * alpha;
          sums[ACUITY_SCAN_PEAK] = real_max (sums[ACUITY_SCAN_PEAK], color);
          if (c < colors)
            spike = real_max (spike, stack_spike (at, (ptrdiff_t)samples->pitch, &curvature));
        }
      is_whole = real_abs (curvature) < 1e4F;
      sums[ACUITY_SCAN_ALPHA] += alpha;
      sums[ACUITY_SCAN_SHARPNESS] += real_pick (is_whole, curvature * curvature, real_of (0));
      is_whole &= spike > sums[ACUITY_SCAN_SPIKE];
      sums[ACUITY_SCAN_SPIKE] = real_pick (is_whole, spike, sums[ACUITY_SCAN_SPIKE]);
      sums[ACUITY_SCAN_SPIKE_ROW]
          = real_pick (is_whole, real_of ((float)row), sums[ACUITY_SCAN_SPIKE_ROW]);
    }
  ACUITY_UNROLL
  for (int plane = 0; plane < ACUITY_SCAN_PLANES; plane++)
    real_put (&args->to, plane, x, y, sums[plane]);
}
