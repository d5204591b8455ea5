/* Collaborative regression, after Bitterli and others (2016). Each window fits the light as a
 * linear function of position and features, weighting the pixels that are like its centre. Each
 * pixel is the mean of what the windows around it predict for it, by the same weights. */
#pragma once

#include "core/filters/render/formulas/common.h"
#include "core/filters/render/formulas/solve.h"

/* What two patches of the same light are apart on average, in units of their tolerance. */
#define PATCH_NOISE 4.9F

#define SAMPLE_ROW ((ptrdiff_t)ACUITY_SAMPLE_PLANES * ACUITY_RENDER_PITCH)

enum
{
  COLUMNS = ACUITY_TERMS + 3,
  /* The processor has too few registers for the whole system, and sweeps it for many at once. */
  SAMPLES_AT_ONCE = REAL_LANES == 1 ? 1 : 24,
};

ACUITY_FORMULA void
acuity_render_deal (const AcuityDealArgs *args, int column, int row_and_hand)
{
  const AcuityWindows *windows = &args->windows;
  const int step = windows->stride;
  const int hand = row_and_hand % step;
  const int y = row_and_hand / step;
  const int x = column * step + hand - windows->shift_x;
  const int to = hand * windows->hand_size + column;
  Real guide[3] = { real_of (0), real_of (0), real_of (0) };
  Real tolerance = real_of (1);
  Real ridge = real_of (args->ridge);

  if (args->guide.planes)
    {
      const Real variance = real_gather (&args->variance, 0, x, y, step);
      Real energy;

      for (int c = 0; c < 3; c++)
        guide[c] = real_gather (&args->guide, c, x, y, step);
      energy = real_square (level_of (guide));
      /* An estimate is much less noisy than the light where the light is very noisy. */
      tolerance = args->tolerance
                  * (windows->compares_patches
                         ? variance
                         : real_sqrt (variance) * real_sqrt (0.1F * (energy + variance)));
      if (!windows->compares_patches)
        ridge *= variance / (energy + 0.1F * variance);
    }
  for (int c = 0; c < 3; c++)
    {
      real_put (&args->samples, ACUITY_SAMPLE_LIGHT + c, to, y,
                real_gather (&args->light, c, x, y, step));
      real_put (&args->samples, ACUITY_SAMPLE_GUIDE + c, to, y, guide[c]);
    }
  real_put (&args->samples, ACUITY_SAMPLE_TOLERANCE, to, y, tolerance);
  real_put (&args->samples, ACUITY_SAMPLE_RIDGE, to, y, ridge);
  real_put (
      &args->samples, ACUITY_SAMPLE_TRUST, to, y,
      trust_at (args->layer, x, y, step, 1e-3F)
          * real_sqrt (coverage_of (real_gather (&args->features, ACUITY_FEATURE_ALPHA, x, y, step))
                       + 1e-6F));
  for (int k = 0; k < ACUITY_FEATURES; k++)
    real_put (&args->samples, ACUITY_SAMPLE_FEATURES + k, to, y,
              real_gather (&args->features, k, x, y, step));
}

/* A place among the samples, and what weights are made from there. */
typedef struct
{
  const float *at;
  Real guide[3], tolerance, features[ACUITY_FEATURES];
} Sample;

ACUITY_FORMULA Real
plane_at (const float *at, ptrdiff_t plane)
{
  return real_load (at + plane * ACUITY_RENDER_PITCH);
}

ACUITY_FORMULA Sample
sample_at (const float *at)
{
  Sample sample;

  sample.at = at;
  for (int c = 0; c < 3; c++)
    sample.guide[c] = plane_at (at, ACUITY_SAMPLE_GUIDE + c);
  sample.tolerance = plane_at (at, ACUITY_SAMPLE_TOLERANCE);
  ACUITY_UNROLL
  for (int k = 0; k < ACUITY_FEATURES; k++)
    sample.features[k] = plane_at (at, ACUITY_SAMPLE_FEATURES + k);
  return sample;
}

ACUITY_FORMULA Real
guide_distance (const Sample *a, const Sample *b)
{
  return real_square (a->guide[0] - b->guide[0]) + real_square (a->guide[1] - b->guide[1])
         + real_square (a->guide[2] - b->guide[2]);
}

ACUITY_FORMULA Real
patch_distance (const float *a, const float *b)
{
  const int side = 2 * ACUITY_PATCH_RADIUS + 1;
  Real sum = real_of (0);

  ACUITY_NO_UNROLL
  for (ptrdiff_t dy = -ACUITY_PATCH_RADIUS; dy <= ACUITY_PATCH_RADIUS; dy++)
    for (int dx = -ACUITY_PATCH_RADIUS; dx <= ACUITY_PATCH_RADIUS; dx++)
      {
        const Sample one = sample_at (a + dy * SAMPLE_ROW + dx);
        const Sample other = sample_at (b + dy * SAMPLE_ROW + dx);

        sum += ACUITY_QUOTIENT (guide_distance (&one, &other), one.tolerance + other.tolerance);
      }
  return real_clamp (sum * (1.0F / (float)(side * side)) - PATCH_NOISE, 0, 1e6F);
}

/* The square root of the weight, which is (1 + distance / 8)^-8: close to exp (-distance). `terms`
 * gets the sample's position and features, relative to the centre's. */
ACUITY_FORMULA Real
compare (const AcuityRegressArgs *args, const Sample *center, const Sample *sample, int dx, int dy,
         Real terms[ACUITY_TERMS])
{
  const AcuityWindows *windows = &args->windows;
  const Real tolerance = center->tolerance + sample->tolerance;
  Real squares[3] = { real_of (0), real_of (0), real_of (0) };
  Real distance;
  Real nearness;

  terms[0] = real_of (1);
  terms[1] = real_of ((float)dx);
  terms[2] = real_of ((float)dy);
  ACUITY_UNROLL
  for (int k = 0; k < ACUITY_FEATURES; k++)
    {
      terms[3 + k] = sample->features[k] - center->features[k];
      squares[k / 3] += real_square (terms[3 + k]);
    }
  distance = (8 + windows->per_pixel * (float)(dx * dx + dy * dy)) + squares[2]
             + windows->per_albedo * squares[0] + windows->per_normal * squares[1];
  if (windows->compares_patches)
    nearness = ACUITY_QUOTIENT (real_of (8), distance + patch_distance (center->at, sample->at));
  else
    nearness = ACUITY_QUOTIENT (8.0F * tolerance,
                                distance * tolerance + guide_distance (center, sample));
  return real_square (real_square (nearness));
}

/* How dearly each term's slope is charged. Position needs least help to follow the noise, and depth
 * varies least. */
ACUITY_FORMULA float
ridge_scale (int term)
{
  if (term < 3)
    return term == 0 ? 0 : 8;
  return term < 3 + ACUITY_FEATURE_DEPTH ? 0.15F : 0.02F;
}

ACUITY_FORMULA void
add_window (const AcuityRegressArgs *args, const Sample *center, Real *system)
{
  const AcuityWindows *windows = &args->windows;
  Real samples[SAMPLES_AT_ONCE * COLUMNS];
  int waiting = 0;

  ACUITY_NO_UNROLL
  for (int dy = -windows->radius; dy <= windows->radius; dy++)
    {
      const int half_width = windows->half_widths[dy < 0 ? -dy : dy];

      ACUITY_NO_UNROLL
      for (int dx = -half_width; dx <= half_width; dx++)
        {
          const Sample sample = sample_at (center->at + dy * SAMPLE_ROW
                                           + windows->offsets[ACUITY_MAX_WINDOW_RADIUS + dx]);
          Real terms[ACUITY_TERMS];
          const Real root = compare (args, center, &sample, dx, dy, terms)
                            * plane_at (sample.at, ACUITY_SAMPLE_TRUST);

          ACUITY_UNROLL
          for (int i = 0; i < COLUMNS; i++)
            samples[waiting * COLUMNS + i]
                = root
                  * (i < ACUITY_TERMS
                         ? terms[i]
                         : plane_at (sample.at, ACUITY_SAMPLE_LIGHT + i - ACUITY_TERMS));
          waiting = (waiting + 1) % SAMPLES_AT_ONCE;
          if (waiting == 0)
            add_products (system, ACUITY_TERMS, COLUMNS, samples, SAMPLES_AT_ONCE);
        }
    }
  add_products (system, ACUITY_TERMS, COLUMNS, samples, waiting);
}

ACUITY_FORMULA void
acuity_render_fit (const AcuityRegressArgs *args, int column, int row)
{
  const AcuityWindows *windows = &args->windows;
  const Sample center = sample_at (
      acuity_row (&args->samples, 0, row * windows->stride - windows->shift_y) + column);
  const Real ridge = plane_at (center.at, ACUITY_SAMPLE_RIDGE);
  Real system[ACUITY_TERMS * COLUMNS];

  clear_system (system, ACUITY_TERMS * COLUMNS);
  add_window (args, &center, system);

  /* The relative part keeps features that repeat each other within a float's precision. */
  ACUITY_UNROLL
  for (int i = 1; i < ACUITY_TERMS; i++)
    system[i * COLUMNS + i] += ridge_scale (i) * ridge + 1e-4F * system[i * COLUMNS + i] + 1e-20F;
  solve (system, ACUITY_TERMS, COLUMNS);
  ACUITY_UNROLL
  for (int i = 0; i < ACUITY_MODEL_PLANES; i++)
    real_put (&args->models, i, column, row - args->first_model_row,
              system[i / 3 * COLUMNS + ACUITY_TERMS + i % 3]);
}

ACUITY_FORMULA void
acuity_render_predict (const AcuityRegressArgs *args, int column, int row_and_hand)
{
  const AcuityWindows *windows = &args->windows;
  const int step = windows->stride;
  const int hand = row_and_hand % step;
  const int y = row_and_hand / step;
  const Sample pixel
      = sample_at (acuity_row (&args->samples, 0, y) + (hand * windows->hand_size + column));
  /* A pixel that no window resembles keeps its guide, or its own light where there is none. */
  const Real last_resort = real_of (1e-4F);
  Real total = last_resort;
  Real light[3];
  Real sums[3];

  for (int c = 0; c < 3; c++)
    {
      light[c] = plane_at (pixel.at, ACUITY_SAMPLE_LIGHT + c);
      sums[c] = last_resort * real_pick (level_of (pixel.guide) > 0.0F, pixel.guide[c], light[c]);
    }
  ACUITY_NO_UNROLL
  for (int row = acuity_divide_up (y + windows->shift_y - windows->radius, step);
       row * step <= y + windows->shift_y + windows->radius; row++)
    {
      const int dy = y + windows->shift_y - row * step;
      const int half_width = windows->half_widths[dy < 0 ? -dy : dy];
      const float *centers = acuity_row (&args->samples, 0, y - dy) + column;
      const float *models = acuity_row (&args->models, 0, row - args->first_model_row) + column;

      ACUITY_NO_UNROLL
      for (int k = -((half_width - hand + step) / step - 1); k * step - hand <= half_width; k++)
        {
          const Sample center = sample_at (centers + k);
          Real terms[ACUITY_TERMS];
          const Real weight
              = real_square (compare (args, &center, &pixel, hand - k * step, dy, terms));
          Real guess[3] = { real_of (0), real_of (0), real_of (0) };

          ACUITY_UNROLL
          for (int i = 0; i < ACUITY_MODEL_PLANES; i++)
            guess[i % 3] += terms[i / 3] * plane_at (models + k, i);
          total += weight;
          for (int c = 0; c < 3; c++)
            sums[c] += weight * guess[c];
        }
    }

  for (int c = 0; c < 3; c++)
    real_scatter (&args->result, c, column * step + hand - windows->shift_x, y, step,
                  keep_in_gamut (sums[c] / total, light[c]));
}
