/* Guides are sampled by the same rays as the colour, and so share its jagged edges and its grainy
 * alpha; a regression keeps both. These formulas smooth premultiplied colour and alpha alike, which
 * is why there are no fringes. */
#pragma once

#include "core/filters/render/formulas/common.h"

/* From the colour, the light and its variance: the structure tensor, and the noise's share of the
 * light's energy. */
ACUITY_FORMULA void
acuity_render_measure_edges (const AcuityMapArgs *args, int x, int y)
{
  const Real variance = real_at (&args->from[2], 0, x, y);
  Real tone[9];
  Real across;
  Real down;

  ACUITY_UNROLL
  for (int i = 0; i < 9; i++)
    tone[i] = real_sqrt (level_at (&args->from[0], x + i % 3 - 1, y + i / 3 - 1));
  /* Scharr's weights, which favour no direction. */
  across = 0.75F * (tone[2] - tone[0] + tone[8] - tone[6]) + 2.5F * (tone[5] - tone[3]);
  down = 0.75F * (tone[6] - tone[0] + tone[8] - tone[2]) + 2.5F * (tone[7] - tone[1]);
  real_put (&args->to, 0, x, y, across * across);
  real_put (&args->to, 1, x, y, down * down);
  real_put (&args->to, 2, x, y, across * down);
  real_put (&args->to, ACUITY_EDGE_NOISINESS, x, y,
            variance / (real_square (level_at (&args->from[1], x, y)) + variance));
}

/* From the colour and the blurred measures: one step of diffusion along the edge. */
ACUITY_FORMULA void
acuity_render_follow_edges (const AcuityMapArgs *args, int x, int y)
{
  const AcuityImage *edges = &args->from[1];
  const Real trace = real_at (edges, 0, x, y) + real_at (edges, 1, x, y)
                     + 1e-3F * level_at (&args->from[0], x, y) + TINY;
  const Real upright = (real_at (edges, 0, x, y) - real_at (edges, 1, x, y)) / trace;
  const Real slanted = 2.0F * real_at (edges, 2, x, y) / trace;
  const Real coherence = real_sqrt (upright * upright + slanted * slanted) + TINY;
  const Real noisiness = real_at (edges, ACUITY_EDGE_NOISINESS, x, y);
  const Real rate = 0.28F * (coherence * coherence + 0.03F) * noisiness / (noisiness + 0.004F);
  /* The second derivative along the edge, from those along the four lines. */
  const Real flat = 0.5F - 0.5F * upright / coherence;
  const Real mixed = -0.5F * slanted / coherence;
  const Real diagonal = 0.8F * real_abs (mixed);
  const Real weights[4] = { 0.5F * (diagonal + mixed), 1.0F - flat - diagonal,
                            0.5F * (diagonal - mixed), flat - diagonal };

  for (int c = 0; c < 4; c++)
    {
      Real around[9];
      Real value;
      Real low;
      Real high;

      load_3x3 (&args->from[0], c, x, y, around);
      value = low = high = around[4];
      for (int line = 0; line < 4; line++)
        {
          value += rate * weights[line] * bend_along (around, line);
          low = real_min (low, real_min (around[line], around[8 - line]));
          high = real_max (high, real_max (around[line], around[8 - line]));
        }
      real_put (&args->to, c, x, y, real_min (real_max (value, low), high));
    }
}

/* From alpha: its squared bend along each line. */
ACUITY_FORMULA void
acuity_render_measure_alpha (const AcuityMapArgs *args, int x, int y)
{
  Real around[9];

  load_3x3 (&args->from[0], 0, x, y, around);
  for (int line = 0; line < 4; line++)
    real_put (&args->to, line, x, y, real_square (bend_along (around, line)));
}

/* From the colour, the blurred colour and the blurred bends: the blurred colour where alpha bends
 * about as much in one direction as in any other. */
ACUITY_FORMULA void
acuity_render_calm_alpha (const AcuityMapArgs *args, int x, int y)
{
  const AcuityImage *bends = &args->from[2];
  const Real mean = (real_at (bends, 0, x, y) + real_at (bends, 1, x, y) + real_at (bends, 2, x, y)
                     + real_at (bends, 3, x, y))
                    * (1.0F / 24);
  const Real share = real_clamp (4.0F * (roughness_at (bends, x, y) / (mean + 1e-5F) - 0.5F), 0, 1);

  for (int c = 0; c < 4; c++)
    real_put (
        &args->to, c, x, y,
        real_mix (real_at (&args->from[0], c, x, y), real_at (&args->from[1], c, x, y), share));
}
