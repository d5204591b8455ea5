/* Deblur's arithmetic for each pixel, for both devices. training/deblur/model.py does the same. */
#pragma once

#include "core/filters/deblur/stages.h"
#include "core/filters/photo/learned-formulas.h"

#define DEBLUR_GUARD 1e-6F /* Over the FFT's rounding, so that black divides by black. */
#define DEBLUR_LEAST_COVER 1e-3F
#define DEBLUR_ALMOST 0.99F
#define DEBLUR_MOST_CHANGE 2.0F

ACUITY_FORMULA float
deblur_max (float a, float b)
{
  return a > b ? a : b;
}

ACUITY_FORMULA int
deblur_is_full (const AcuityDeblurLevels *levels, float seen)
{
  return ((seen >= DEBLUR_CLIPPED * levels->exposure + levels->pedestal)
          & (seen <= DEBLUR_WHITE * levels->exposure + levels->pedestal))
         | (seen >= levels->ceiling + levels->pedestal);
}

/* Whether a value is missing, or is clipped and has no `surplus` over the blurred guess. */
ACUITY_FORMULA int
deblur_is_silent (const AcuityDeblurLevels *levels, float seen, float surplus)
{
  return (deblur_is_full (levels, seen) & (surplus < 0)) | !acuity_is_finite (seen);
}

ACUITY_FORMULA void
deblur_observe (const AcuityDeblurObserving *args, int x, int y)
{
  const AcuityDeblurLevels *levels = &args->levels;
  float color[3] = { 0, 0, 0 };
  const int shows = photo_fetch (&args->from, args->x + x, args->y + y, color);

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < args->seen.planes)
      {
        const float seen
            = photo_clamp (color[c] * levels->exposure, -levels->ceiling, levels->ceiling)
              + levels->pedestal;

        acuity_row (&args->seen, c, y)[x] = shows ? seen : NAN;
        acuity_row (&args->to, c, y)[x] = shows ? deblur_max (seen, 0) : 0;
      }
  acuity_row (&args->to, args->seen.planes, y)[x] = (float)shows;
}

/* ---- Richardson (1972) and Lucy (1974). A pixel that says nothing agrees with any guess. ---- */

/* The first step, from a flat picture. */
ACUITY_FORMULA void
deblur_start (const AcuityDeblurStart *args, int x, int y)
{
  const float cover = acuity_row (&args->sums, args->to.planes, y)[x];
  const float gap = deblur_max (DEBLUR_LEAST_COVER - cover, 0)
                    / deblur_max (acuity_row (&args->last, args->to.planes, y)[x], 1);

  for (int c = 0; c < args->to.planes; c++)
    {
      float *last = acuity_row (&args->last, c, y) + x;

      acuity_row (&args->to, c, y)[x] = *last
          = deblur_max (acuity_row (&args->sums, c, y)[x] + gap * *last, 0)
            / deblur_max (cover, DEBLUR_LEAST_COVER);
    }
}

/* By what share `other`, the seen values, exceed `from`, the blurred guess. */
ACUITY_FORMULA void
deblur_compare (const AcuityDeblurStep *args, int x, int y)
{
  const float seen = acuity_row (&args->other, 0, y)[x];
  const float share = (deblur_max (seen, 0) + DEBLUR_GUARD)
                          / (deblur_max (acuity_row (&args->from, 0, y)[x], 0) + DEBLUR_GUARD)
                      - 1;

  acuity_row (&args->to, 0, y)[x] = deblur_is_silent (&args->levels, seen, share) ? 0 : share;
}

/* The guess grows by `from`, the sums of those shares. */
ACUITY_FORMULA void
deblur_advance (const AcuityDeblurStep *args, int x, int y)
{
  acuity_row (&args->to, 0, y)[x] *= deblur_max (1 + acuity_row (&args->from, 0, y)[x], 0);
}

/* The same with Nesterov's momentum. `other` keeps the guess without it. */
ACUITY_FORMULA void
deblur_hasten (const AcuityDeblurStep *args, int x, int y)
{
  float *guess = acuity_row (&args->to, 0, y) + x;
  float *last = acuity_row (&args->other, 0, y) + x;
  const float now = *guess * deblur_max (1 + acuity_row (&args->from, 0, y)[x], 0);

  *guess = deblur_max (now + args->momentum * (now - *last), now / 2);
  *last = now;
}

/* ---- What Wiener's filter is given ---- */

/* What `from`, the blurred guess, leaves unexplained of `other`, the seen values. */
ACUITY_FORMULA float
deblur_unexplained (const AcuityDeblurStep *args, int x, int y)
{
  const float seen = acuity_row (&args->other, 0, y)[x];
  const float left = seen - acuity_row (&args->from, 0, y)[x];

  return deblur_is_silent (&args->levels, seen, left) ? 0 : left;
}

/* Past those images, that is 0. */
ACUITY_FORMULA void
deblur_subtract (const AcuityDeblurStep *args, int x, int y)
{
  const AcuityRect all = { 0, 0, args->from.width, args->from.height };

  acuity_row (&args->to, 0, y)[x] = network_holds (all, args->x + x, args->y + y)
                                        ? deblur_unexplained (args, args->x + x, args->y + y)
                                        : 0;
}

/* The seen values, and the blurred guess where they say nothing. */
ACUITY_FORMULA void
deblur_complete (const AcuityDeblurStep *args, int x, int y)
{
  acuity_row (&args->to, 0, y)[x] = acuity_row (&args->from, 0, args->y + y)[args->x + x]
                                    + deblur_unexplained (args, args->x + x, args->y + y);
}

/* ---- The network ---- */

ACUITY_FORMULA int
deblur_has (const AcuityDeblurPart *part, int x, int y)
{
  const AcuityRect rect = { part->x, part->y, part->image.width, part->image.height };

  return network_holds (rect, x, y);
}

/* Grey has three equal channels. */
ACUITY_FORMULA float
deblur_at (const AcuityDeblurPart *part, int c, int x, int y)
{
  return acuity_row (&part->image, part->image.planes < 3 ? 0 : c, y - part->y)[x - part->x];
}

/* About as the eye sees, with a logarithm's slope far from 0. */
ACUITY_FORMULA float
deblur_curve (const AcuityDeblurEnd *args, float value)
{
  const float far = photo_clamp (fabsf (value - args->levels.pedestal) / args->knee, 0, 1e6F);

  return copysignf (logf (far + sqrtf (far * far + 1)) * args->slope,
                    value - args->levels.pedestal);
}

/* Four estimates in opponent colours, of which the later ones less the first, and then the share of
 * the channels that is not clipped. They are 4 apart in `values`. */
ACUITY_FORMULA int
deblur_enter_pixel (const AcuityDeblurEnd *args, int x, int y, float *values)
{
  float colors[4][3];
  float unclipped = 0;

  x -= args->source.x;
  y -= args->source.y;
  if (!photo_shows (&args->source.image, x, y))
    photo_mirror_hidden (&args->source.image, &x, &y);
  if (!photo_shows (&args->source.image, x, y)
      || !deblur_has (&args->calm, x + args->source.x, y + args->source.y))
    return 0;
  x += args->source.x;
  y += args->source.y;
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      const float sharp = deblur_at (&args->sharp, c, x, y);
      const float given = deblur_has (&args->seen, x, y) ? deblur_at (&args->seen, c, x, y) : NAN;
      const float seen = acuity_is_finite (given) ? given : sharp;
      const float base = deblur_curve (args, sharp + deblur_at (&args->calm, c, x, y));

      colors[0][c] = base - 0.5F;
      colors[1][c] = deblur_curve (args, sharp + deblur_at (&args->bold, c, x, y)) - base;
      colors[2][c] = deblur_curve (args, sharp) - base;
      colors[3][c] = deblur_curve (args, seen) - base;
      unclipped += deblur_is_full (&args->levels, seen) ? 0 : 1.0F / 3;
    }
  ACUITY_UNROLL
  for (size_t i = 0; i < 4; i++)
    {
      photo_to_opponent (colors[i]);
      ACUITY_UNROLL
      for (size_t c = 0; c < 3; c++)
        values[12 * i + 4 * c] = colors[i][c] * PHOTO_GAIN;
    }
  values[48] = unclipped / 2;
  return 1;
}

/* 2 x 2 pixels and the hints make 64 channels. What does not show mirrors what does, and further
 * out enters as 0. */
NETWORK_FORMULA void
deblur_enter (const AcuityDeblurEnd *args, int column, int row)
{
  const int x = args->tensor.rect.x + column;
  const int y = args->tensor.rect.y + row;
  float values[64] = { 0 };
  int shows = 0;

  ACUITY_UNROLL
  for (int i = 0; i < 4; i++)
    shows |= deblur_enter_pixel (args, args->tensor_x + 2 * x + i % 2,
                                 args->tensor_y + 2 * y + i / 2, values + i);
  ACUITY_UNROLL
  for (int i = 0; i < DEBLUR_HINTS; i++)
    values[52 + i] = shows ? args->hints[i] : 0;
  ACUITY_UNROLL
  for (int first = 0; first < 64; first += 16)
    network_put (&args->tensor, first, x, y, values + first);
}

NETWORK_FORMULA void
deblur_correct (const AcuityDeblurEnd *args, int x, int y, float color[3])
{
  float change[3];

  x -= args->tensor_x;
  y -= args->tensor_y;
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    change[c] = network_get (&args->tensor, 4 * c + y % 2 * 2 + x % 2, x / 2, y / 2) / PHOTO_GAIN;
  if (args->sharp.image.planes == 1)
    change[1] = change[2] = 0;
  photo_from_opponent (change);
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      const float grown = expf ((deblur_curve (args, color[c])
                                 + photo_clamp (change[c], -DEBLUR_MOST_CHANGE, DEBLUR_MOST_CHANGE))
                                / args->slope);

      color[c] = (grown - 1 / grown) / 2 * args->knee + args->levels.pedestal;
    }
}

/* Alpha stays, and so do values that are no light, and what lies over the ceiling. */
NETWORK_FORMULA void
deblur_leave (const AcuityDeblurEnd *args, int column, int row)
{
  const AcuityDeblurLevels *levels = &args->levels;
  const int x = args->x + column;
  const int y = args->y + row;
  const int from_x = x - args->source.x;
  const int from_y = y - args->source.y;
  float old[3] = { 0, 0, 0 };
  float color[3] = { 0, 0, 0 };
  const int is_restored = photo_fetch (&args->source.image, from_x, from_y, old);

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    color[c] = deblur_at (&args->sharp, c, x, y)
               + (args->calm.image.data ? deblur_at (&args->calm, c, x, y) : 0);
  if (args->tensor.data)
    deblur_correct (args, x, y, color);
  /* The network's rounding does not turn white into grey. */
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      const float seen = old[c] * levels->exposure + levels->pedestal;

      if (args->tensor.data && deblur_is_full (levels, seen) && color[c] > DEBLUR_ALMOST * seen)
        color[c] = deblur_max (color[c], seen);
    }
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < args->sharp.image.planes)
      acuity_row (&args->to, c, row)[column]
          = is_restored && old[c] * levels->exposure <= levels->ceiling
                ? (color[c] - levels->pedestal) / levels->exposure
                : old[c];
  if (acuity_has_alpha (args->to.planes))
    acuity_row (&args->to, args->to.planes - 1, row)[column]
        = photo_alpha (&args->source.image, from_x, from_y);
}
