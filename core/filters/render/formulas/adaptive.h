/* Weighted local regression with a bandwidth for each pixel, after Moon, Carr and Yoon (2014). A
 * pixel's features are reduced to a few directions; each direction is scaled by the light's
 * curvature along it; and one bandwidth over all of them balances bias against variance. */
#pragma once

#include "core/filters/render/formulas/common.h"
#include "core/filters/render/formulas/solve.h"

enum
{
  AXES = ACUITY_AXES,
  DIRECTIONS = ACUITY_DIRECTIONS,
  LINEAR = 1 + DIRECTIONS,
  QUADRATIC = LINEAR + DIRECTIONS,
  JACOBI_SWEEPS = 4,
  CANDIDATES = 6,
};

/* ---- The directions ---- */

/* Position, albedo, normal and depth; the axes of a group share one scale. */
ACUITY_FORMULA int
group_of (int axis)
{
  return (axis + 1) / 3;
}

/* From the features: the noise of each group but position. */
ACUITY_FORMULA void
acuity_render_measure_features (const AcuityMapArgs *args, int x, int y)
{
  for (int group = 1; group < 4; group++)
    {
      Real least = real_of (INFINITY);
      Real bends[4] = { real_of (0), real_of (0), real_of (0), real_of (0) };

      for (int k = 3 * group - 3; k < acuity_min (3 * group, AXES - 2); k++)
        {
          Real around[9];

          load_3x3 (&args->from[0], k, x, y, around);
          for (int line = 0; line < 4; line++)
            bends[line] += real_square (bend_along (around, line));
        }
      for (int line = 0; line < 4; line++)
        least = real_min (least, bends[line]);
      real_put (&args->to, group - 1, x, y, least * (1.0F / 6));
    }
}

ACUITY_FORMULA void
axes_at (const AcuityAdaptArgs *args, int x, int y, int dx, int dy, Real axes[AXES])
{
  axes[0] = real_of ((float)dx);
  axes[1] = real_of ((float)dy);
  ACUITY_UNROLL
  for (int k = 2; k < AXES; k++)
    axes[k]
        = real_at (&args->features, k - 2, x + dx, y + dy) - real_at (&args->features, k - 2, x, y);
}

ACUITY_FORMULA int
half_width_at (const AcuityAdaptArgs *args, int dy)
{
  return args->half_widths[dy < 0 ? -dy : dy];
}

/* The upper triangle of the window's scatter matrix, with each group scaled to reach 1. Returns the
 * features' noise, summed over the window, on the same scale. */
ACUITY_FORMULA Real
scatter_matrix (const AcuityAdaptArgs *args, int x, int y, Real matrix[AXES][AXES], Real scales[4])
{
  Real system[(1 + AXES) * (1 + AXES)];
  Real noise[4];

  clear_system (system, (1 + AXES) * (1 + AXES));
  clear_system (noise, 4);
  for (int group = 0; group < 4; group++)
    scales[group] = real_of (0.01F);
  ACUITY_NO_UNROLL
  for (int dy = -args->radius; dy <= args->radius; dy++)
    for (int dx = -half_width_at (args, dy); dx <= half_width_at (args, dy); dx++)
      {
        Real sample[1 + AXES] = { real_of (1) };

        axes_at (args, x, y, dx, dy, sample + 1);
        add_products (system, 1 + AXES, 1 + AXES, sample, 1);
        ACUITY_UNROLL
        for (int k = 0; k < AXES; k++)
          scales[group_of (k)] = real_max (scales[group_of (k)], real_abs (sample[1 + k]));
        for (int group = 1; group < 4; group++)
          noise[group] += real_at (&args->feature_noise, group - 1, x + dx, y + dy);
      }
  for (int group = 0; group < 4; group++)
    scales[group] = 1.0F / scales[group];
  ACUITY_UNROLL
  for (int i = 0; i < AXES; i++)
    {
      ACUITY_UNROLL
      for (int j = 0; j < AXES; j++)
        if (j >= i)
          matrix[i][j]
              = (system[(1 + i) * (1 + AXES) + 1 + j] - system[1 + i] * system[1 + j] / system[0])
                * scales[group_of (i)] * scales[group_of (j)];
    }
  return noise[1] * real_square (scales[1]) + noise[2] * real_square (scales[2])
         + noise[3] * real_square (scales[3]);
}

ACUITY_FORMULA void
turn (Real *a, Real *b, Real cosine, Real sine)
{
  const Real old = *a;

  *a = cosine * old - sine * *b;
  *b = sine * old + cosine * *b;
}

/* Jacobi's rotation, which zeroes matrix[p][q]. Of the two that do, this is the one that leaves the
 * larger value at p, so the eigenvalues come out sorted. */
ACUITY_FORMULA void
rotate (Real matrix[AXES][AXES], Real vectors[AXES][AXES], int p, int q)
{
  const Real mean = 0.5F * (matrix[p][p] + matrix[q][q]);
  /* The nudge keeps rounding from choosing between axes that are alike, such as x and y. */
  const Real gap = 0.5F * (matrix[p][p] - matrix[q][q]) + 1e-4F * real_abs (mean) + 1e-6F;
  const Real radius = real_sqrt (gap * gap + real_square (matrix[p][q]));
  const Real first = real_pick (gap >= 0.0F, radius + gap, matrix[p][q]);
  const Real second = real_pick (gap >= 0.0F, matrix[p][q], radius - gap);
  const Real length = real_sqrt (first * first + second * second) + TINY;
  const Real cosine = first / length;
  const Real sine = -second / length;
  const Real larger = cosine * cosine * matrix[p][p] - 2.0F * cosine * sine * matrix[p][q]
                      + sine * sine * matrix[q][q];

  matrix[p][p] = larger;
  matrix[q][q] = 2.0F * mean - larger;
  matrix[p][q] = real_of (0);
  ACUITY_UNROLL
  for (int k = 0; k < AXES; k++)
    {
      if (k != p && k != q)
        turn (k < p ? &matrix[k][p] : &matrix[p][k], k < q ? &matrix[k][q] : &matrix[q][k], cosine,
              sine);
      turn (&vectors[p][k], &vectors[q][k], cosine, sine);
    }
}

/* The singular vectors that stand out of the features' noise. The others get a row of zeros. */
ACUITY_FORMULA void
acuity_render_reduce_features (const AcuityAdaptArgs *args, int x, int y)
{
  Real matrix[AXES][AXES];
  Real vectors[AXES][AXES];
  Real scales[4];
  const Real least
      = real_square (0.01F + 0.5F * real_sqrt (scatter_matrix (args, x, y, matrix, scales)));

  ACUITY_UNROLL
  for (int i = 0; i < AXES; i++)
    {
      clear_system (vectors[i], AXES);
      vectors[i][i] = real_of (1);
    }
  ACUITY_NO_UNROLL
  for (int sweep = 0; sweep < JACOBI_SWEEPS; sweep++)
    {
      ACUITY_UNROLL
      for (int p = 0; p < AXES; p++)
        {
          ACUITY_UNROLL
          for (int q = 0; q < AXES; q++)
            if (q > p)
              rotate (matrix, vectors, p, q);
        }
    }
  ACUITY_UNROLL
  for (int i = 0; i < DIRECTIONS * AXES; i++)
    {
      const int direction = i / AXES;
      const Real kept = direction < 2
                            ? real_of (1)
                            : real_clamp (matrix[direction][direction] / least - 1.0F, 0, 1);

      real_put (&args->transform, i, x, y,
                vectors[direction][i % AXES] * scales[group_of (i % AXES)] * kept);
    }
}

/* ---- The fits ---- */

typedef enum
{
  FIT_CURVATURE, /* Quadratic, of the level. */
  FIT_TRIAL,     /* Linear, of the level, with a second system for its variance. */
  FIT_FINAL,     /* Linear, of each colour. */
} FitKind;

/* A sample's place along the directions, and its Epanechnikov weight. */
ACUITY_FORMULA Real
project (const AcuityAdaptArgs *args, const Real *transform, Real inverse_bandwidth, int x, int y,
         int dx, int dy, Real *places)
{
  Real weight
      = trust_at (args->layer, x + dx, y + dy, 1, 1e-6F)
        * (coverage_of (real_at (&args->features, ACUITY_FEATURE_ALPHA, x + dx, y + dy)) + 1e-6F);
  Real axes[AXES];

  axes_at (args, x, y, dx, dy, axes);
  ACUITY_UNROLL
  for (int i = 0; i < DIRECTIONS; i++)
    {
      Real place = real_of (0);

      ACUITY_UNROLL
      for (int k = 0; k < AXES; k++)
        place += transform[i * AXES + k] * axes[k];
      places[i] = place;
      weight *= real_max (1.0F - real_square (place * inverse_bandwidth), real_of (0));
    }
  return weight;
}

/* Neighbours fade out as their estimates come to differ by three standard deviations of the
 * estimate, which is less noisy than the light. */
ACUITY_FORMULA Real
agreement (const AcuityAdaptArgs *args, int x, int y, int dx, int dy)
{
  const Real variance
      = real_at (&args->variance, 0, x, y) + real_at (&args->variance, 0, x + dx, y + dy);
  const Real difference
      = level_at (&args->estimate, x + dx, y + dy) - level_at (&args->estimate, x, y);

  return real_max (1.0F - ACUITY_QUOTIENT (difference * difference, 1.5F * variance), real_of (0));
}

ACUITY_FORMULA void
sum_window (const AcuityAdaptArgs *args, FitKind kind, const Real *transform,
            Real inverse_bandwidth, int x, int y, Real *system, Real *spread)
{
  const int size = kind == FIT_CURVATURE ? QUADRATIC : LINEAR;
  const int columns = size + (kind == FIT_FINAL ? 3 : 1);

  clear_system (system, size * columns);
  ACUITY_NO_UNROLL
  for (int dy = -args->radius; dy <= args->radius; dy++)
    for (int dx = -half_width_at (args, dy); dx <= half_width_at (args, dy); dx++)
      {
        Real sample[QUADRATIC + 1] = { real_of (1) };
        Real weight = project (args, transform, inverse_bandwidth, x, y, dx, dy, sample + 1);

        if (!real_any (weight > 0.0F))
          continue;
        weight *= agreement (args, x, y, dx, dy);
        ACUITY_UNROLL
        for (int i = LINEAR; i < columns; i++)
          if (i < size)
            sample[i] = real_square (sample[i - DIRECTIONS]);
          else
            sample[i] = kind == FIT_FINAL ? real_at (&args->light, i - size, x + dx, y + dy)
                                          : level_at (&args->light, x + dx, y + dy);
        add_weighted (system, size, columns, sample, weight);
        if (kind == FIT_TRIAL)
          add_weighted (spread, size, size, sample,
                        weight * weight * real_at (&args->variance, 0, x + dx, y + dy));
      }
  ACUITY_UNROLL
  for (int i = 1; i < size; i++)
    system[i * columns + i]
        += 1e-3F * system[i * columns + i] + (kind == FIT_CURVATURE ? 0.01F : 0.001F);
}

ACUITY_FORMULA void
load_transform (const AcuityAdaptArgs *args, int x, int y, Real transform[DIRECTIONS * AXES])
{
  ACUITY_UNROLL
  for (int i = 0; i < DIRECTIONS * AXES; i++)
    transform[i] = real_at (&args->transform, i, x, y);
}

/* Divides each direction by its own bandwidth. Curvature is relative to the light. */
ACUITY_FORMULA void
acuity_render_scale_directions (const AcuityAdaptArgs *args, int x, int y)
{
  const Real level
      = level_at (&args->estimate, x, y) + real_sqrt (real_at (&args->variance, 0, x, y));
  Real transform[DIRECTIONS * AXES];
  Real system[QUADRATIC * (QUADRATIC + 1)];

  load_transform (args, x, y, transform);
  sum_window (args, FIT_CURVATURE, transform, real_of (0.7F), x, y, system, NULL);
  solve (system, QUADRATIC, QUADRATIC + 1);
  ACUITY_UNROLL
  for (int i = 0; i < DIRECTIONS * AXES; i++)
    {
      const Real curvature = system[(LINEAR + i / AXES) * (QUADRATIC + 1) + QUADRATIC] / level;

      real_put (&args->transform, i, x, y,
                transform[i] * real_sqrt (0.5F * real_abs (curvature) + 0.16F));
    }
}

/* A linear fit's value at the centre, and that value's variance. */
ACUITY_FORMULA void
try_bandwidth (const AcuityAdaptArgs *args, const Real *transform, float bandwidth, int x, int y,
               Real *value, Real *variance)
{
  Real system[LINEAR * (LINEAR + 1)];
  Real spread[LINEAR * LINEAR];
  Real moments[LINEAR];

  clear_system (spread, LINEAR * LINEAR);
  sum_window (args, FIT_TRIAL, transform, real_of (1 / bandwidth), x, y, system, spread);
  ACUITY_UNROLL
  for (int i = 0; i < LINEAR; i++)
    {
      moments[i] = system[i * (LINEAR + 1) + LINEAR];
      system[i * (LINEAR + 1) + LINEAR] = real_of (i == 0 ? 1 : 0);
    }
  solve (system, LINEAR, LINEAR + 1);
  *value = *variance = real_of (0);
  ACUITY_UNROLL
  for (int i = 0; i < LINEAR; i++)
    {
      const Real influence = system[i * (LINEAR + 1) + LINEAR];

      *value += influence * moments[i];
      ACUITY_UNROLL
      for (int j = 0; j < LINEAR; j++)
        if (j >= i)
          *variance += (j > i ? 2.0F : 1.0F) * influence * spread[i * LINEAR + j]
                       * system[j * (LINEAR + 1) + LINEAR];
    }
}

/* The sums for a straight line through points. */
typedef struct
{
  Real x, y, xx, xy;
} Line;

ACUITY_FORMULA void
line_add (Line *line, Real x, Real y)
{
  line->x += x;
  line->y += y;
  line->xx += x * x;
  line->xy += x * y;
}

ACUITY_FORMULA Real
line_slope (const Line *line)
{
  return ((float)CANDIDATES * line->xy - line->x * line->y)
         / ((float)CANDIDATES * line->xx - line->x * line->x);
}

/* With bias = b h^2 and variance = v h^-rank, the error is least at (rank v / 4 b^2)^(1 / (rank +
 * 4)). The narrowest windows hold one pixel whatever their size, so the variance is fitted by its
 * logarithm, and their part in that is small. */
ACUITY_FORMULA void
acuity_render_choose_bandwidth (const AcuityAdaptArgs *args, int x, int y)
{
  const Real unit = real_at (&args->variance, 0, x, y);
  Real transform[DIRECTIONS * AXES];
  Line bias = { real_of (0), real_of (0), real_of (0), real_of (0) };
  Line noise = bias;
  Real rank;
  Real log_v;

  load_transform (args, x, y, transform);
  ACUITY_NO_UNROLL
  for (int i = 0; i < CANDIDATES; i++)
    {
      const float bandwidth = i < 2 ? 0.05F * (float)(1 << i) : (float)(1 << i) / 16;
      Real value;
      Real variance;

      try_bandwidth (args, transform, bandwidth, x, y, &value, &variance);
      line_add (&bias, real_of (bandwidth * bandwidth),
                (value - level_at (&args->estimate, x, y)) / real_sqrt (unit));
      line_add (&noise, real_of (logf (bandwidth)),
                real_log (real_max (variance / unit, real_of (1e-6F))));
    }
  rank = real_clamp (-line_slope (&noise), 0.5F, DIRECTIONS);
  log_v = (noise.y + rank * noise.x) * (1.0F / CANDIDATES);
  real_put (&args->bandwidth, 0, x, y,
            real_exp ((log_v + real_log (rank / (4.0F * real_square (line_slope (&bias)) + 1e-4F)))
                      / (rank + 4.0F)));
}

ACUITY_FORMULA void
acuity_render_fit_adaptively (const AcuityAdaptArgs *args, int x, int y)
{
  Real transform[DIRECTIONS * AXES];
  Real system[LINEAR * (LINEAR + 3)];
  Real around[9];
  Real larger_half[5];

  load_3x3 (&args->bandwidth, 0, x, y, around);
  clear_system (larger_half, 5);
  ACUITY_UNROLL
  for (int i = 0; i < 9; i++)
    rank_value (larger_half, 5, around[i]);
  load_transform (args, x, y, transform);
  sum_window (args, FIT_FINAL, transform, 1.0F / real_max (larger_half[4], real_of (0.05F)), x, y,
              system, NULL);
  solve (system, LINEAR, LINEAR + 3);
  for (int c = 0; c < 3; c++)
    real_put (&args->result, c, x, y,
              keep_in_gamut (system[LINEAR + c], real_at (&args->light, c, x, y)));
}
