/* Holding a layer against a guide. Their difference is split into bands, and each band counts as
 * far as noise can explain it, as in the merge of Hasinoff and others (2016). A bracket's frames
 * are remade from the guide where they differ, after Hu, Gallo, Pulli and Sun (2013). */
#pragma once

#include "core/filters/stack/formulas/resample.h"
#include "core/filters/stack/formulas/source.h"
#include "core/filters/stack/formulas/tables.h"

ACUITY_FORMULA Real
stack_tame (Real color)
{
  return real_clamp (color, -STACK_LARGEST_COLOR, STACK_LARGEST_COLOR);
}

ACUITY_FORMULA void
acuity_stack_differ (const AcuityStackDifferArgs *args, int x, int y)
{
  const int colors = args->source.colors;
  const StackPixel pixel = stack_take (&args->source, x, y);
  const Real had = args->is_first ? real_of (0) : real_at (&args->guide, colors, x, y);
  const Real alpha = real_max (had, pixel.alpha);
  const Real fresh = stack_share (alpha - had, alpha);
  const Real coverage = stack_share (pixel.alpha, alpha) * (1.0F - fresh);
  const int fills = args->is_first || real_any (fresh > 0.0F);

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < colors)
      {
        Real own = stack_tame (pixel.color[c]);
        Real guide = args->is_first ? real_of (0) : real_at (&args->guide, c, x, y);

        if (args->tones.rows.data)
          own = stack_look_up (&args->tones, ACUITY_TABLE_TONES + c, own);
        if (fills)
          {
            guide = real_mix (guide, own, fresh);
            real_put (&args->guide, c, x, y, guide);
            real_put (&args->noise, c, x, y, stack_noise_at (&args->noises, c, guide));
          }
        real_put (&args->to, c, x, y, (own - guide) * coverage / real_at (&args->noise, c, x, y));
      }
  if (fills)
    real_put (&args->guide, colors, x, y, alpha);
  real_put (&args->to, colors, x, y, coverage);
}

ACUITY_FORMULA void
acuity_stack_predict (const AcuityStackPredictArgs *args, int x, int y)
{
  const int colors = args->source.colors;
  const StackPixel pixel = stack_take (&args->source, x, y);
  const Real had = args->guide.data ? real_at (&args->guide, colors, x, y) : real_of (0);
  const Real alpha = real_max (had, pixel.alpha);
  const Real fresh = stack_share (alpha - had, alpha);
  const Real coverage = real_pick (alpha > 0.0F, pixel.alpha / alpha, real_of (1));

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < colors)
      {
        Real next = stack_tame (pixel.color[c]);

        if (args->guide.data)
          {
            const Real guide = real_at (&args->guide, c, x, y);
            const Real noise = stack_noise_at (&args->tables, c, guide);
            const Real foreseen = real_mix (
                stack_tame (stack_look_up (&args->tables, ACUITY_TABLE_TONES + c, guide)), next,
                fresh);
            const Real difference
                = real_pick (pixel.alpha > 0.0F, (next - foreseen) * coverage, real_of (0));
            /* Where the guide is white, the layer may be any lighter than was foreseen. */
            const Real extra = real_max (difference, real_of (0))
                               * stack_ramp (guide, 0.88F * args->white, 0.96F * args->white);

            real_put (&args->to, c, x, y, (difference - extra) / noise);
            real_put (&args->noise, c, x, y, noise);
            real_put (&args->extra, c, x, y, extra);
            next = foreseen + extra;
          }
        real_put (&args->next, c, x, y, next);
      }
  real_put (&args->to, colors, x, y, coverage);
  real_put (&args->next, colors, x, y, alpha);
}

/* ---- Bands ---- */

ACUITY_FORMULA void
acuity_stack_halve (const AcuityStackBandArgs *args, int x, int y)
{
  for (int plane = 0; plane < args->to.planes; plane++)
    real_put (&args->to, plane, x, y, stack_halve (&args->from, plane, x, y));
}

ACUITY_FORMULA void
acuity_stack_band (const AcuityStackBandArgs *args, int x, int y)
{
  const int colors = args->to.planes - 1;
  Real energy = real_of (0);

  for (int c = 0; c < colors; c++)
    {
      Real band = real_at (&args->from, c, x, y);

      if (args->coarser.data)
        band -= stack_double (&args->coarser, c, x, y);
      real_put (&args->to, c, x, y, band);
      energy += band * band;
    }
  real_put (&args->to, colors, x, y, real_min (energy, real_of (1e12F)));
}

ACUITY_FORMULA void
acuity_stack_weigh (const AcuityStackWeighArgs *args, int x, int y)
{
  const Real narrow = args->is_smooth ? real_at (&args->energy, 0, x + 2, y + 2)
                                      : stack_blur (&args->energy, 0, x, y);
  Real wide = real_of (0);
  Real excess;

  ACUITY_UNROLL
  for (int j = 0; j < 5; j++)
    {
      const float *row = acuity_row (&args->energy, 0, y + j) + x;

      wide += (real_load (row) + real_load (row + 1)) + (real_load (row + 2) + real_load (row + 3))
              + real_load (row + 4);
    }
  wide *= 1.0F / 25;
  excess = real_max (narrow / args->limits.narrow, wide / args->limits.wide);
  if (args->coarser.data)
    excess /= 1.0F
              + args->leniency * real_square (real_square (stack_double (&args->coarser, 0, x, y)));
  excess = real_clamp (excess - 1.0F, 0, 1e4F);
  real_put (&args->to, 0, x, y, 1.0F / real_square (1.0F + args->strictness * excess));
  real_put (&args->to, 1, x, y, narrow);
  real_put (&args->to, 2, x, y, wide);
}

ACUITY_FORMULA void
acuity_stack_admit (const AcuityStackAdmitArgs *args, int x, int y)
{
  const int colors = args->to.planes - 1;
  const Real trust
      = args->is_top ? real_at (&args->trust, 0, x, y) : stack_double (&args->trust, 0, x, y);

  for (int c = 0; c < colors; c++)
    real_put (&args->to, c, x, y,
              real_at (&args->to, c, x, y) + trust * real_at (&args->band, c, x, y));
  if (args->coverage.data)
    real_put (&args->to, colors, x, y,
              real_at (&args->to, colors, x, y) + trust * real_at (&args->coverage, 0, x, y));
}

ACUITY_FORMULA void
acuity_stack_feather (const AcuityStackBandArgs *args, int x, int y)
{
  Real sum = real_of (0);

  for (int j = 0; j < 9; j++)
    for (int i = 0; i < 9; i++)
      sum += real_at (&args->from, 0, x + i, y + j);
  real_put (&args->to, 0, x, y, stack_ramp (sum * (1.0F / 81), 0.55F, 0.99F));
}

ACUITY_FORMULA void
acuity_stack_restore (const AcuityStackRestoreArgs *args, int x, int y)
{
  const int colors = args->to.planes - 1;
  const Real alpha = real_at (&args->base, colors, x, y);
  const Real feather = args->extra.data ? stack_map_at (&args->feather, x, y) : real_of (1);
  const Real had = args->before.data ? real_at (&args->before, colors, x, y) : real_of (0);
  const Truth follows = (had > 0.0F) & (feather < 1.0F);

  for (int c = 0; c < colors; c++)
    {
      const Real base = real_at (&args->base, c, x, y);
      Real value = base;

      if (args->change.data)
        value += feather * real_at (&args->noise, c, x, y) * real_at (&args->change, c, x, y);
      if (args->extra.data)
        {
          Real excess = real_at (&args->extra, c, x, y);

          if (real_any (follows))
            excess
                = real_pick (follows,
                             base
                                 - stack_tame (stack_look_up (&args->tones, ACUITY_TABLE_TONES + c,
                                                              real_at (&args->before, c, x, y))),
                             excess);
          value -= (1.0F - feather) * excess;
        }
      real_put (&args->to, c, x, y, real_pick (alpha > 0.0F, value, real_of (0)));
    }
  real_put (&args->to, colors, x, y, alpha);
}

/* ---- Radiance ---- */

ACUITY_FORMULA void
acuity_stack_radiate (const AcuityStackRadiateArgs *args, int x, int y)
{
  const AcuityImage *to = &args->to;
  const int colors = args->source.colors;
  const StackPixel pixel = stack_take (&args->source, x, y);
  const Real peak = real_max (real_max (pixel.color[0], pixel.color[1]), pixel.color[2]);
  const Real room = stack_ramp (peak, 0.96F * args->white, 0.75F * args->white);
  const Real weight = pixel.alpha * (real_square (room) * args->weight + args->clipped_weight);

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < colors)
      real_put (to, c, x, y,
                real_at (to, c, x, y)
                    + weight * args->gain
                          * stack_look_up (&args->tables, ACUITY_TABLE_LIGHT,
                                           stack_tame (pixel.color[c])));
  real_put (to, colors, x, y, real_at (to, colors, x, y) + weight);
  real_put (to, colors + 1, x, y, real_max (real_at (to, colors + 1, x, y), pixel.alpha));
}
