/* The network thinks in tones, so it can misjudge how much light a lamp or a crowd of fireflies
 * holds. Around each pixel, the light must end up between the noisy picture's, which has every
 * stray, and the regression's, which has none. Bright pixels make up most of the difference, since
 * that is where it comes from. */
#pragma once

#include "core/filters/render/formulas/passes.h"

/* The share by which a dark pixel may change. One of the usual light may change a little more, and
 * a lamp by half. */
#define LEEWAY 0.12F

ACUITY_FORMULA void
put_balance (const AcuityImage *balance, int plane, Real level, Real cover, int x, int y)
{
  real_put (balance, plane, x, y, level);
  real_put (balance, plane + 1, x, y, cover);
}

/* The mean light of what is visible, which does not change with the alpha. */
ACUITY_FORMULA Real
balance_at (const AcuityImage *balance, int plane, int x, int y)
{
  return real_at (balance, plane, x, y) / (real_at (balance, plane + 1, x, y) + TINY);
}

/* From the blurred balance. */
ACUITY_FORMULA void
acuity_render_settle (const AcuitySettleArgs *args, int x, int y)
{
  const AcuityImage *balance = &args->balance;
  const Real noisy = balance_at (balance, ACUITY_BALANCE_NOISY, x, y);
  const Real fitted = balance_at (balance, ACUITY_BALANCE_FITTED, x, y);
  const Real learned = balance_at (balance, ACUITY_BALANCE_LEARNED, x, y);
  const Real due
      = real_min (real_max (learned, real_min (noisy, fitted)), real_max (noisy, fitted));
  const Real appetite = real_at (&args->learned, ACUITY_LEARNED_APPETITE, x, y);
  const Real change = (due - learned) * real_at (balance, ACUITY_BALANCE_LEARNED + 1, x, y)
                      * appetite / (real_at (balance, ACUITY_BALANCE_DEMAND, x, y) + TINY);
  const Real limit = real_min (LEEWAY * (1.0F + appetite), real_of (0.5F));
  const Real gain = 1.0F + real_min (real_max (change, -limit), limit);
  Real colors[3];

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    colors[c] = real_at (&args->learned, c, x, y) * gain;
  deliver_pixel (&args->passes, colors, real_at (&args->learned, ACUITY_LEARNED_ALPHA, x, y),
                 args->share, &args->result, x, y);
}
