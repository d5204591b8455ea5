/* Blender's albedo includes emission, so it marks where a ray met a lamp. Out of focus, such pixels
 * are hundreds of times brighter than the misses between them, and no regression should see them.
 * They are split off, and their light is shared out over the shape that they outline. */
#pragma once

#include "core/filters/render/formulas/common.h"

#define EMITTER_ALBEDO 1.2F
#define EMITTER_FILL_RADIUS 4
/* One hit alone has 0.042 of its window, and is left to be treated as a firefly. */
#define EMITTER_DENSITY 0.05F

ACUITY_FORMULA Truth
is_emitter (const AcuityImage *albedo, int x, int y)
{
  return real_at (albedo, 3, x, y) > EMITTER_ALBEDO;
}

/* Gives an emitter's pixel the colour and albedo of what lies around it. */
ACUITY_FORMULA void
fill_emitter (const AcuitySplitArgs *args, int x, int y, Real color[3], Real albedo[3])
{
  const Truth emits = is_emitter (&args->albedo, x, y);
  Real color_sums[3] = { real_of (0), real_of (0), real_of (0) };
  Real albedo_sums[3] = { real_of (0), real_of (0), real_of (0) };
  Real others = real_of (0);
  float total = 0;

  if (!real_any (emits))
    return;
  ACUITY_NO_UNROLL
  for (int dy = -EMITTER_FILL_RADIUS; dy <= EMITTER_FILL_RADIUS; dy++)
    for (int dx = -EMITTER_FILL_RADIUS; dx <= EMITTER_FILL_RADIUS; dx++)
      {
        const float nearness = expf ((float)(dx * dx + dy * dy) / -8);
        const Real weight = real_pick (is_emitter (&args->albedo, x + dx, y + dy), real_of (0),
                                       real_of (nearness));

        total += nearness;
        others += weight;
        for (int c = 0; c < 3; c++)
          {
            color_sums[c] += weight * real_at (&args->color, c, x + dx, y + dy);
            albedo_sums[c] += weight * real_at (&args->albedo, c, x + dx, y + dy);
          }
      }
  for (int c = 0; c < 3; c++)
    {
      albedo[c] = real_pick (emits, (albedo_sums[c] + 0.002F) / (others + 0.002F), albedo[c]);
      color[c] = real_pick (emits & (others < (1 - EMITTER_DENSITY) * total),
                            real_min (color_sums[c] / (others + 0.002F), color[c]), color[c]);
    }
}

ACUITY_FORMULA void
acuity_render_split (const AcuitySplitArgs *args, int x, int y)
{
  Real color[3];
  Real albedo[3];
  Real emission[3];

  for (int c = 0; c < 3; c++)
    {
      emission[c] = color[c] = real_at (&args->color, c, x, y);
      albedo[c] = real_at (&args->albedo, c, x, y);
    }
  fill_emitter (args, x, y, color, albedo);
  for (int c = 0; c < 3; c++)
    {
      emission[c] -= color[c];
      real_put (&args->emission, c, x, y, emission[c]);
      real_put (&args->features, ACUITY_FEATURE_ALBEDO + c, x, y, albedo[c]);
      real_put (&args->light, c, x, y, color[c] / divisor_at (&args->features, c, x, y));
    }
  real_put (&args->emission, 3, x, y, level_of (emission));
}

/* From the emission's level and its glow, which is that level blurred: the depth of any dent, the
 * height that it is a dent in, and the glow squared and plain. A lamp in focus has no dents. */
ACUITY_FORMULA void
acuity_render_tally_emitters (const AcuityMapArgs *args, int x, int y)
{
  const Real glow = real_at (&args->from[1], 0, x, y);
  Real around[9];
  Real rim;

  load_3x3 (&args->from[0], 0, x, y, around);
  rim = around[4];
  for (int line = 0; line < 4; line++)
    rim = real_max (rim, real_min (around[line], around[8 - line]));
  real_put (&args->to, 0, x, y, real_sqrt (rim) - real_sqrt (around[4]));
  real_put (&args->to, 1, x, y, real_sqrt (around[4]));
  real_put (&args->to, 2, x, y, glow * glow);
  real_put (&args->to, 3, x, y, glow);
}

/* From the blurred tallies and the glow: the shape, which is 1 inside and falls steeply at the rim,
 * and how much of the emission is noisy. */
ACUITY_FORMULA void
acuity_render_shape_emitters (const AcuityMapArgs *args, int x, int y)
{
  const AcuityImage *tallies = &args->from[0];
  const Real inner_glow = real_at (tallies, 2, x, y) / (real_at (tallies, 3, x, y) + TINY);
  const Real fullness
      = real_min (real_at (&args->from[1], 0, x, y) / (0.7F * inner_glow + TINY), real_of (1));
  const Real dents = real_at (tallies, 0, x, y) / (real_at (tallies, 1, x, y) + TINY);

  real_put (&args->to, 0, x, y, fullness * fullness * fullness);
  real_put (&args->to, 1, x, y, real_clamp (40.0F * dents - 0.15F, 0, 1));
}

/* From the emission, the shape and the blurred shape: what each pixel gives for each unit of shape
 * around it, so that no light is lost. */
ACUITY_FORMULA void
acuity_render_collect_emission (const AcuityMapArgs *args, int x, int y)
{
  const Real share
      = real_at (&args->from[1], 1, x, y) / (real_at (&args->from[2], 0, x, y) + 1e-9F);

  for (int c = 0; c < 3; c++)
    real_put (&args->to, c, x, y, real_at (&args->from[0], c, x, y) * share);
}

/* From the emission, the shape and the blurred gifts: the new emission. */
ACUITY_FORMULA void
acuity_render_spread_emission (const AcuityMapArgs *args, int x, int y)
{
  const Real shape = real_at (&args->from[1], 0, x, y);
  const Real kept = 1.0F - real_at (&args->from[1], 1, x, y);

  for (int c = 0; c < 3; c++)
    real_put (&args->to, c, x, y,
              real_at (&args->from[0], c, x, y) * kept + real_at (&args->from[2], c, x, y) * shape);
}
