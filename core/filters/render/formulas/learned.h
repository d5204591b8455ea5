/* What goes into the network and comes out of it, as in training/render/model.py. */
#pragma once

#include "core/filters/render/formulas/balance.h"

/* Below this alpha and this tone, the regression takes over: it has no scale, and so no limit. */
#define SHEER 0.125F
#define DARKEST 0.006F
/* Where the tones around a pixel are this far from the regression's, the network has half its
 * reach. */
#define CALM 0.02F
/* Where the alphas are this far from it, the network has all of its reach. */
#define CALM_ALPHA 0.05F

ACUITY_FORMULA Real
with_sign_of (Real size, Real other)
{
  return real_pick (other < 0.0F, -size, size);
}

ACUITY_FORMULA Real
tone_of (Real light)
{
  return with_sign_of (0.2F * real_log (1.0F + 32.0F * real_abs (light)), light);
}

ACUITY_FORMULA Real
light_of (Real tone)
{
  return with_sign_of ((real_exp (5.0F * real_min (real_abs (tone), real_of (6))) - 1.0F) / 32.0F,
                       tone);
}

/* Past the layer, the tensor gets zeros. */
NETWORK_FORMULA void
put_channels (const AcuityLearnArgs *args, int x, int y, const Real channels[16])
{
  for (int lane = 0; lane < REAL_LANES; lane++)
    if (network_holds (args->area, x + lane, y))
      {
        const int shows = network_holds (args->layer, x + lane, y);
        float values[16];

        ACUITY_UNROLL
        for (int i = 0; i < 16; i++)
          values[i] = shows ? REAL_LANE (channels[i], lane) : 0;
        network_put (&args->tensor, 0, x + lane - args->layer.x, y - args->layer.y, values);
      }
}

NETWORK_FORMULA Real
output_at (const AcuityLearnArgs *args, int channel, int x, int y)
{
  Real output = real_of (0);

  for (int lane = 0; lane < REAL_LANES; lane++)
    if (network_holds (args->area, x + lane, y))
      REAL_LANE (output, lane)
          = network_get (&args->tensor, channel, x + lane - args->layer.x, y - args->layer.y);
  return output;
}

NETWORK_FORMULA void
acuity_render_enter (const AcuityLearnArgs *args, int x, int y)
{
  const AcuityPasses *passes = &args->passes;
  Real channels[16];

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      const Real albedo = real_max (color_at (&passes->albedo, c, x, y), real_of (0));
      Real sum = real_of (0);

      ACUITY_NO_UNROLL
      for (int i = 0; i < 9; i++)
        sum += color_at (&passes->color, c, x + i % 3 - 1, y + i / 3 - 1);
      channels[c] = 3.0F * tone_of (color_at (&passes->color, c, x, y) * passes->exposure) - 1.2F;
      channels[3 + c] = 3.0F * tone_of (sum * (passes->exposure / 9)) - 1.2F;
      channels[6 + c]
          = passes->albedo.planes ? 0.7F * real_log (1.0F + 8.0F * albedo) - 1.0F : real_of (0);
      channels[9 + c] = 0.7F * real_clamp (normal_at (passes, c, x, y), -2, 2);
    }
  channels[12] = 1.0F - coverage_of (alpha_at (&passes->color, x, y));
  channels[13] = real_of (passes->albedo.planes ? 0 : 1);
  channels[14] = real_of (passes->normal.planes ? 0 : 1);
  channels[15] = real_of (0.5F);
  put_channels (args, x, y, channels);
}

/* Means of 3 x 3 pixels: the noisy ones' alpha and coverage, and the regression's light and
 * coverage. */
typedef struct
{
  Real alpha, cover;
  Real fitted_colors[3], fitted_cover;
} AcuityAround;

ACUITY_FORMULA void
look_around (const AcuityLearnArgs *args, int x, int y, AcuityAround *around)
{
  const int has_alpha = acuity_has_alpha (args->fitted.planes);

  around->fitted_colors[0] = around->fitted_colors[1] = around->fitted_colors[2] = real_of (0);
  around->alpha = around->cover = around->fitted_cover = real_of (has_alpha ? 0 : 9);
  ACUITY_NO_UNROLL
  for (int i = 0; i < 9 * has_alpha; i++)
    {
      const Real alpha = alpha_at (&args->passes.color, x + i % 3 - 1, y + i / 3 - 1);
      const Real fitted_alpha = alpha_at (&args->fitted, x + i % 3 - 1, y + i / 3 - 1);

      around->alpha += alpha;
      around->cover += coverage_of (alpha);
      around->fitted_cover += coverage_of (fitted_alpha);
      ACUITY_UNROLL
      for (int c = 0; c < 3; c++)
        around->fitted_colors[c] += color_at (&args->fitted, c, x + i % 3 - 1, y + i / 3 - 1)
                                    * fitted_alpha * (1.0F / 9);
    }
  around->alpha /= 9.0F;
  around->cover /= 9.0F;
  around->fitted_cover /= 9.0F;
}

/* The regression's pixel, and the way from it to the noisy one. */
typedef struct
{
  AcuityAround around;
  Real colors[3], tones[3];
  Real alpha, cover;
  Real way[4];
} AcuityStart;

/* A pixel that all samples missed has the colour of its neighbours. Noise that only comes of the
 * alpha's is no part of the colour's way. */
ACUITY_FORMULA void
find_start (const AcuityLearnArgs *args, int x, int y, AcuityStart *start)
{
  const AcuityPasses *passes = &args->passes;
  const Real noisy_alpha = alpha_at (&passes->color, x, y);
  Real lack;

  look_around (args, x, y, &start->around);
  start->alpha = alpha_at (&args->fitted, x, y);
  start->cover = coverage_of (start->alpha);
  start->way[3] = noisy_alpha - start->alpha;
  lack = real_max (SHEER - start->cover, real_of (0));
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      const Real color
          = (color_at (&args->fitted, c, x, y) * start->alpha
             + lack * start->around.fitted_colors[c])
            / real_max (start->cover + lack * start->around.fitted_cover, real_of (TINY));
      const Real noise = color_at (&passes->color, c, x, y) - coverage_of (noisy_alpha) * color;
      const Real rough = color + noise / real_max (start->cover, real_of (SHEER));

      start->colors[c] = color;
      start->tones[c] = tone_of (color * passes->exposure);
      start->way[c] = tone_of (rough * passes->exposure) - start->tones[c];
    }
}

NETWORK_FORMULA void
acuity_render_enter_aside (const AcuityLearnArgs *args, int x, int y)
{
  AcuityStart start;
  Real channels[16];

  find_start (args, x, y, &start);
  ACUITY_UNROLL
  for (int c = 0; c < 4; c++)
    {
      channels[c] = c < 3 ? 3.0F * start.tones[c % 3] - 1.2F : 1.0F - start.cover;
      channels[4 + c] = 4.0F * start.way[c];
      channels[8 + c] = real_clamp (32.0F * start.way[c], -1, 1);
      channels[12 + c] = real_of (0);
    }
  put_channels (args, x, y, channels);
}

/* The share of a change that the renderer's own variance leaves room for. */
ACUITY_FORMULA Real
room_for (const AcuityPasses *passes, const Real change[3], int x, int y)
{
  Real variance = real_of (0);

  if (passes->variance.planes == 0)
    return real_of (1);
  ACUITY_NO_UNROLL
  for (int i = 0; i < 27; i++)
    variance += real_abs (color_at (&passes->variance, i / 9, x + i % 3 - 1, y + i / 3 % 3 - 1));
  return real_min (3.0F * real_sqrt (variance * (passes->variance_scale / 27))
                       / (level_of (change) + TINY),
                   real_of (1));
}

/* How far the network may move the colour, and the alpha, from 0 to 1. What is even stays as it is,
 * and so does the alpha where all around is clear or fire. */
ACUITY_FORMULA void
find_reaches (const AcuityPasses *passes, const AcuityStart *start, int x, int y, Real reaches[2])
{
  const Real level = level_of (start->colors);
  Real apart = real_of (0);
  Real uneven = real_of (0);

  ACUITY_NO_UNROLL
  for (int i = 0; i < 9; i++)
    {
      const Real alpha = alpha_at (&passes->color, x + i % 3 - 1, y + i / 3 - 1);

      uneven += real_abs (alpha - start->alpha);
      ACUITY_UNROLL
      for (int c = 0; c < 3; c++)
        apart += real_abs (color_at (&passes->color, c, x + i % 3 - 1, y + i / 3 - 1)
                           - coverage_of (alpha) * start->colors[c]);
    }
  apart /= 27.0F * real_max (start->around.cover, real_of (SHEER));
  apart = tone_of ((level + apart) * passes->exposure) - tone_of (level * passes->exposure);
  reaches[0] = apart / (apart + CALM);
  reaches[1]
      = real_min (uneven / (9 * CALM_ALPHA), real_of (1))
        * real_sqrt (real_max (start->alpha + start->around.alpha - 2 * CLEAR_ALPHA, real_of (0))
                     * real_max (2.0F - start->cover - start->around.cover, real_of (0)));
}

/* `freedom` is how far the network could move the pixel, from 0 to 1. Levels are exposed, so that
 * their squares are floats. */
ACUITY_FORMULA void
hand_over (const AcuityLearnArgs *args, const AcuityStart *start, const Real colors[3], Real alpha,
           Real freedom, int x, int y)
{
  const AcuityPasses *passes = &args->passes;
  const Real cover = start->cover + (alpha - start->alpha);
  const Real level = level_of (colors) * passes->exposure;
  Real noisy[3];
  Real fitted[3];

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      noisy[c] = color_at (&passes->color, c, x, y);
      fitted[c] = color_at (&args->fitted, c, x, y) * start->alpha;
      real_put (&args->learned, c, x, y, colors[c] * cover);
    }
  real_put (&args->learned, ACUITY_LEARNED_ALPHA, x, y, alpha);
  real_put (&args->learned, ACUITY_LEARNED_APPETITE, x, y, level * freedom);
  put_balance (&args->balance, ACUITY_BALANCE_NOISY, level_of (noisy) * passes->exposure,
               coverage_of (alpha_at (&passes->color, x, y)), x, y);
  put_balance (&args->balance, ACUITY_BALANCE_FITTED, level_of (fitted) * passes->exposure,
               start->cover, x, y);
  put_balance (&args->balance, ACUITY_BALANCE_LEARNED, level * cover, cover, x, y);
  real_put (&args->balance, ACUITY_BALANCE_DEMAND, x, y, level * cover * level * freedom);
}

/* The network says how far to go that way, and what to add. */
NETWORK_FORMULA void
acuity_render_leave (const AcuityLearnArgs *args, int x, int y)
{
  const AcuityPasses *passes = &args->passes;
  AcuityStart start;
  Real moves[4];
  Real colors[3];
  Real brightest = real_of (0);
  Real reaches[2];
  Real say;

  find_start (args, x, y, &start);
  find_reaches (passes, &start, x, y, reaches);
  ACUITY_UNROLL
  for (int c = 0; c < 4; c++)
    {
      const Real odds = real_exp (2.0F - 2.0F * real_clamp (output_at (args, c, x, y), -30, 30));

      moves[c]
          = start.way[c] / (1.0F + odds) + 0.125F * reaches[c / 3] * output_at (args, 4 + c, x, y);
    }
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      brightest = real_max (brightest, real_abs (start.tones[c]));
      brightest = real_max (brightest, real_abs (start.tones[c] + start.way[c]));
      colors[c] = light_of (start.tones[c] + moves[c]) / passes->exposure - start.colors[c];
    }
  say = args->say
        * real_min (real_max (start.cover, 2.0F * start.around.cover) / SHEER, real_of (1))
        * real_min (brightest / DARKEST, real_of (1)) * room_for (passes, colors, x, y);
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    colors[c] = keep_in_gamut (start.colors[c] + say * colors[c], start.colors[c]);
  if (passes->color.planes < 3)
    colors[0] = colors[1] = colors[2] = (colors[0] + colors[1] + colors[2]) * (1.0F / 3);
  hand_over (args, &start, colors, real_clamp (start.alpha + args->say * moves[3], 0, 1),
             say * reaches[0], x, y);
}
