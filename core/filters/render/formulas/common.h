/* What the render denoiser's formulas share. None knows the exposure: every threshold is relative
 * to the light nearby, so a brighter render gives the same result, brighter. */
#pragma once

#include "core/filters/render/stages.h"
#include "core/real.h"

/* Keeps black from dividing by zero; its square is still a float. */
#define TINY 1e-14F
/* Added to the albedo that divides the colour, and like it multiplied by alpha. */
#define ALBEDO_FLOOR 0.05F
/* Light on a transparent pixel has this much alpha in a layer: see plugin/render/light.h. */
#define CLEAR_ALPHA 0x1p-16F

/* The share of a pixel's samples that its light comes from. Fire has no alpha, but all of them. */
ACUITY_FORMULA Real
coverage_of (Real alpha)
{
  return real_pick ((alpha > 0.0F) & (alpha <= CLEAR_ALPHA), real_of (1), alpha);
}

ACUITY_FORMULA Real
level_of (const Real color[3])
{
  return (real_abs (color[0]) + real_abs (color[1]) + real_abs (color[2])) * (1.0F / 3);
}

ACUITY_FORMULA Real
level_at (const AcuityImage *image, int x, int y)
{
  const Real color[3]
      = { real_at (image, 0, x, y), real_at (image, 1, x, y), real_at (image, 2, x, y) };

  return level_of (color);
}

ACUITY_FORMULA Real
divisor_at (const AcuityImage *features, int c, int x, int y)
{
  return real_at (features, ACUITY_FEATURE_ALBEDO + c, x, y)
         + ALBEDO_FLOOR * coverage_of (real_at (features, ACUITY_FEATURE_ALPHA, x, y)) + 1e-4F;
}

/* Only light that came in negative, from outside the gamut, may leave so. */
ACUITY_FORMULA Real
keep_in_gamut (Real estimate, Real light)
{
  return real_max (estimate, real_min (2.0F * light, real_of (0)));
}

/* 1 for the layer's pixels and `outside` for their mirror images, which repeat their noise and so
 * must count only where there are no others. */
ACUITY_FORMULA Real
trust_at (AcuityRect layer, int x, int y, int step, float outside)
{
  const Real across = real_ramp (x - layer.x, step);
  const int row_is_inside = y >= layer.y && y < layer.y + layer.height;

  return real_pick ((across >= 0.0F) & (across < (float)layer.width),
                    real_of (row_is_inside ? 1 : outside), real_of (outside));
}

/* The four lines through a pixel are the pairs i and 8 - i of its 3 x 3 neighbourhood. */
ACUITY_FORMULA void
load_3x3 (const AcuityImage *image, int plane, int x, int y, Real around[9])
{
  ACUITY_UNROLL
  for (int i = 0; i < 9; i++)
    around[i] = real_at (image, plane, x + i % 3 - 1, y + i / 3 - 1);
}

ACUITY_FORMULA Real
bend_along (const Real around[9], int line)
{
  return around[line] + around[8 - line] - 2.0F * around[4];
}

/* Of four planes that hold the mean squared bend along each line. An edge or a line is straight in
 * some direction, and noise in none; white noise gives its variance. */
ACUITY_FORMULA Real
roughness_at (const AcuityImage *bends, int x, int y)
{
  return real_min (real_min (real_at (bends, 0, x, y), real_at (bends, 1, x, y)),
                   real_min (real_at (bends, 2, x, y), real_at (bends, 3, x, y)))
         * (1.0F / 6);
}

/* Keeps `ranked` the `count` largest values so far, largest first. */
ACUITY_FORMULA void
rank_value (Real *ranked, int count, Real value)
{
  ACUITY_UNROLL
  for (int i = 0; i < count; i++)
    {
      const Real larger = real_max (ranked[i], value);

      value = real_min (ranked[i], value);
      ranked[i] = larger;
    }
}

ACUITY_FORMULA void
acuity_render_blur (const AcuityBlurArgs *args, int x, int y)
{
  const ptrdiff_t step = args->vertical ? (ptrdiff_t)args->from.pitch : 1;

  for (int plane = 0; plane < args->from.planes; plane++)
    {
      const float *center = acuity_row (&args->from, plane, y) + x;
      Real sum = real_load (center) * args->taps[0];
      Real other = real_of (0); /* Two sums, as each step of one waits for the last. */

      for (int i = 1; i <= args->radius; i++)
        {
          const Real next
              = other
                + (real_load (center - i * step) + real_load (center + i * step)) * args->taps[i];

          other = sum;
          sum = next;
        }
      real_put (&args->to, plane, x, y, sum + other);
    }
}
