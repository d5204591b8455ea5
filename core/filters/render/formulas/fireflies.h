/* A firefly is rare light that was found by luck. It is clamped for the regressions, and its excess
 * is given back: close by where fireflies crowd, as in a caustic, and far and thin otherwise. Each
 * pixel takes a part that grows with its own level, so that little spills into the dark. */
#pragma once

#include "core/filters/render/formulas/passes.h"

/* More than this many times the limit would show as a cloud however it was spread, and is lost. */
#define MOST_EXCESS 220.0F

ACUITY_FORMULA Real
appetite_of (Real level)
{
  return real_sqrt (level + TINY);
}

ACUITY_FORMULA Truth
is_visible (const AcuityClampArgs *args, int x, int y)
{
  return real_at (&args->features, ACUITY_FEATURE_ALPHA, x, y) > 0.0F;
}

/* What stands in for a clear pixel: the mean of the visible ones, with the centre only if alone. */
ACUITY_FORMULA Real
visible_level (const AcuityClampArgs *args, int x, int y)
{
  Real sum = real_of (0);
  Real count = real_of (TINY);

  ACUITY_UNROLL
  for (int i = 0; i < 25; i++)
    {
      const Real weight = real_pick (is_visible (args, x + i % 5 - 2, y + i / 5 - 2),
                                     real_of (i == 12 ? 1e-3F : 1), real_of (0));

      sum += weight * level_at (&args->light, x + i % 5 - 2, y + i / 5 - 2);
      count += weight;
    }
  return sum / count;
}

/* The upper quartile of 5 x 5 sets the limit. Two bright neighbours make a line, and raise it. */
ACUITY_FORMULA Real
firefly_limit (const AcuityClampArgs *args, int x, int y)
{
  const Real stand_in = visible_level (args, x, y);
  Real window[7];
  Real neighbors[2] = { real_of (0), real_of (0) };

  for (int i = 0; i < 7; i++)
    window[i] = real_of (0);
  ACUITY_UNROLL
  for (int i = 0; i < 25; i++)
    {
      const int dx = i % 5 - 2;
      const int dy = i / 5 - 2;
      const Real level = real_pick (is_visible (args, x + dx, y + dy),
                                    level_at (&args->light, x + dx, y + dy), stand_in);

      rank_value (window, 7, level);
      if (dx * dx + dy * dy == 1 || dx * dx + dy * dy == 2)
        rank_value (neighbors, 2, level);
    }
  return real_max (2.0F * window[6], 2.0F * neighbors[1]) + TINY;
}

/* The tallies are the appetite, and the excess's level, plain and squared. */
ACUITY_FORMULA void
acuity_render_clamp_fireflies (const AcuityClampArgs *args, int x, int y)
{
  const Real level = level_at (&args->light, x, y) + TINY;
  Real limit = firefly_limit (args, x, y);
  Real kept;
  Real spare;

  /* A bright pixel that all of its samples agree on is a highlight. */
  if (args->passes.variance.planes)
    limit = real_max (
        limit,
        level - 4.0F * real_sqrt (reported_variance_at (&args->passes, &args->features, x, y)));
  kept = real_min (limit / level, real_of (1));
  spare = real_min (MOST_EXCESS * limit / level, real_of (1)) - kept;
  for (int c = 0; c < 3; c++)
    {
      real_put (&args->clamped, c, x, y, real_at (&args->light, c, x, y) * kept);
      real_put (&args->excess, c, x, y, real_at (&args->light, c, x, y) * spare);
    }
  real_put (&args->tallies, 0, x, y, appetite_of (level * kept));
  real_put (&args->tallies, 1, x, y, level * spare);
  real_put (&args->tallies, 2, x, y, real_square (level * spare));
}

/* The share of an excess that is given back. One firefly alone says nothing of how much such light
 * there is, and a strong one would show as a cloud. `crowd` is about the number in the wide blur.
 */
ACUITY_FORMULA Real
credit_of (Real excess, const AcuityImage *wide, int x, int y)
{
  const Real crowd = real_square (real_at (wide, 1, x, y))
                     * (6.28F * ACUITY_FAR_EXCESS_SIGMA * ACUITY_FAR_EXCESS_SIGMA)
                     / (real_at (wide, 2, x, y) + TINY * TINY);
  const Real others = real_clamp (crowd - 1.2F, 0, 10);
  const Real credible = real_square (real_at (wide, 0, x, y)) * 20.0F * (1.0F + others * others);

  return real_square (real_min (credible / (excess + TINY), real_of (1)));
}

/* From the excess and its tallies, blurred near and far: what the pixel gives near, and then far,
 * for each unit of appetite. `crowd` is about the number of fireflies over the usual, and 0.85 for
 * one alone. */
ACUITY_FORMULA void
acuity_render_sort_fireflies (const AcuityMapArgs *args, int x, int y)
{
  const AcuityImage *close = &args->from[1];
  const AcuityImage *wide = &args->from[2];
  const Real surplus = real_max (real_at (close, 1, x, y) - real_at (wide, 1, x, y), real_of (0));
  const Real crowd = surplus * surplus
                     * (6.28F * ACUITY_NEAR_EXCESS_SIGMA * ACUITY_NEAR_EXCESS_SIGMA)
                     / (real_at (close, 2, x, y) + TINY * TINY);
  const Real near_share = real_clamp (2.0F * (crowd - 0.85F), 0, 1);
  const Real credit = credit_of (level_at (&args->from[0], x, y), wide, x, y);

  for (int c = 0; c < 3; c++)
    {
      const Real excess = real_at (&args->from[0], c, x, y) * credit;

      real_put (&args->to, c, x, y, excess * near_share / real_at (close, 0, x, y));
      real_put (&args->to, 3 + c, x, y, excess * (1.0F - near_share) / real_at (wide, 0, x, y));
    }
}

/* Gives the excess back, and multiplies by the albedo again. */
ACUITY_FORMULA void
acuity_render_modulate (const AcuityModulateArgs *args, int x, int y)
{
  const Real appetite = appetite_of (level_at (&args->light, x, y));
  const Real alpha = real_at (&args->features, ACUITY_FEATURE_ALPHA, x, y);

  for (int c = 0; c < 3; c++)
    {
      const Real gifts
          = real_at (&args->near_excess, c, x, y) + real_at (&args->far_excess, c, x, y);
      const Real light = real_at (&args->light, c, x, y) + gifts * appetite;

      real_put (
          &args->color, c, x, y,
          real_pick (alpha > 0.0F, light * divisor_at (&args->features, c, x, y), real_of (0)));
    }
  real_put (&args->color, 3, x, y, alpha);
}
