/* Blending Laplacian pyramids. Exposure fusion follows Mertens, Kautz and Van Reeth (2007); focus
 * merge weighs each band by its own local energy, after Burt and Kolczynski (1993).
 *
 * A level averages only the pixels that its layer covers, so an edge adds no step. Its details are
 * one-sided there, and give way to those of any layer that is whole. */
#pragma once

#include "core/filters/stack/formulas/resample.h"
#include "core/filters/stack/formulas/source.h"

ACUITY_FORMULA void
acuity_stack_clear (const AcuityStackClearArgs *args, int x, int y)
{
  for (int plane = 0; plane < args->to.planes; plane++)
    real_put (&args->to, plane, x, y, real_of (plane == args->to.planes - 1 ? args->last : 0));
}

ACUITY_FORMULA Real
stack_coverage (const AcuityStackLayerArgs *args, const StackPixel *pixel)
{
  return args->source.is_reduced ? pixel->alpha
                                 : real_min (2.0F * pixel->alpha, real_of (1)) * pixel->veto;
}

/* A bell of standard deviation 0.2 around the best tone, plus a little for colourfulness. */
ACUITY_FORMULA Real
stack_exposedness (const StackPixel *pixel, float best)
{
  const Real red = real_clamp (pixel->color[0], 0, 1);
  const Real green = real_clamp (pixel->color[1], 0, 1);
  const Real blue = real_clamp (pixel->color[2], 0, 1);
  const Real chroma
      = real_max (real_max (red, green), blue) - real_min (real_min (red, green), blue);
  /* (1 - t / 32)^32 stands in for exp (-t). */
  Real bell = 1.0F - real_square ((red + green + blue) * (1.0F / 3) - best) * (12.5F / 32);

  ACUITY_UNROLL
  for (int i = 0; i < 5; i++)
    bell = real_square (bell);
  return bell + 0.2F * chroma;
}

ACUITY_FORMULA Real
stack_layer_weight (const AcuityStackLayerArgs *args, const StackPixel *pixel)
{
  return args->mode == ACUITY_STACK_EXPOSURE
             ? pixel->alpha * stack_exposedness (pixel, args->brightness)
             : pixel->alpha * pixel->veto;
}

ACUITY_FORMULA void
acuity_stack_survey (const AcuityStackLayerArgs *args, int x, int y)
{
  const AcuityImage *to = &args->to;
  const StackPixel pixel = stack_take (&args->source, x, y);

  real_put (to, ACUITY_SURVEY_COVERAGE, x, y,
            real_max (real_at (to, ACUITY_SURVEY_COVERAGE, x, y), stack_coverage (args, &pixel)));
  real_put (to, ACUITY_SURVEY_ALPHA, x, y,
            real_max (real_at (to, ACUITY_SURVEY_ALPHA, x, y), pixel.alpha));
  real_put (to, ACUITY_SURVEY_WEIGHT, x, y,
            real_at (to, ACUITY_SURVEY_WEIGHT, x, y) + stack_layer_weight (args, &pixel));
}

ACUITY_FORMULA void
acuity_stack_seed (const AcuityStackLayerArgs *args, int x, int y)
{
  const StackPixel pixel = stack_take (&args->source, x, y);
  const Real coverage = stack_coverage (args, &pixel);

  real_put (&args->to, ACUITY_LEVEL_COVERAGE, x, y, coverage);
  real_put (&args->to, ACUITY_LEVEL_WEIGHT, x, y,
            args->source.is_reduced
                ? pixel.mask
                : stack_share (stack_layer_weight (args, &pixel),
                               real_at (&args->survey, ACUITY_SURVEY_WEIGHT, x, y)));
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < args->source.colors)
      real_put (&args->to, ACUITY_LEVEL_COLOR + c, x, y,
                real_clamp (pixel.color[c], -STACK_LARGEST_COLOR, STACK_LARGEST_COLOR) * coverage);
}

ACUITY_FORMULA void
acuity_stack_reduce (const AcuityStackReduceArgs *args, int x, int y)
{
  const Real coverage = stack_halve (&args->from, ACUITY_LEVEL_COVERAGE, x, y);

  real_put (&args->to, ACUITY_LEVEL_COVERAGE, x, y, coverage);
  if (!args->straight.data)
    return;
  real_put (&args->straight, args->straight.planes - 1, x, y, coverage);
  real_put (&args->to, ACUITY_LEVEL_WEIGHT, x, y,
            stack_halve (&args->from, ACUITY_LEVEL_WEIGHT, x, y));
  for (int c = 0; c < args->straight.planes - 1; c++)
    {
      const Real color = stack_halve (&args->from, ACUITY_LEVEL_COLOR + c, x, y);

      real_put (&args->to, ACUITY_LEVEL_COLOR + c, x, y, color);
      real_put (&args->straight, c, x, y, stack_share (color, coverage));
    }
}

ACUITY_FORMULA void
acuity_stack_detail (const AcuityStackDetailArgs *args, int x, int y)
{
  const int colors = args->straight.planes - 1;
  const Real coverage = real_at (&args->level, ACUITY_LEVEL_COVERAGE, x, y);
  const Real per_coverage = real_of (1) / real_max (coverage, real_of (STACK_NOTHING));
  const Real lack = 1.0F
                    - stack_share (stack_double (&args->straight, colors, x, y),
                                   stack_double (&args->coverage, 0, x, y));
  Real energy = real_of (0);

  for (int c = 0; c < colors; c++)
    {
      Real detail = real_at (&args->level, ACUITY_LEVEL_COLOR + c, x, y) * per_coverage;

      if (!args->is_top)
        detail -= stack_double (&args->straight, c, x, y);
      real_put (&args->to, c, x, y, detail);
      energy += detail * detail;
    }
  real_put (&args->to, colors, x, y,
            1.0F / (1.0F + real_square (real_square (lack * args->strictness))));
  real_put (&args->to, colors + 1, x, y, energy * coverage);
}

ACUITY_FORMULA void
acuity_stack_add (const AcuityStackAddArgs *args, int x, int y)
{
  const int colors = args->to.planes - 1;
  const Real trust = real_at (&args->detail, colors, x + 2, y + 2);
  Real weight = real_at (&args->level, ACUITY_LEVEL_WEIGHT, x, y) * trust;

  /* The fourth power lets the sharpest layer win, and averages the noise of those that are about
   * as sharp. The limits keep it within a float. */
  if (args->by_sharpness)
    {
      const Real energy
          = real_clamp (stack_blur (&args->detail, colors + 1, x, y) * 1e5F, 1e-3F, 1e6F);

      weight *= trust * real_square (real_square (energy));
    }
  for (int c = 0; c < colors; c++)
    real_put (&args->to, c, x, y,
              real_at (&args->to, c, x, y) + weight * real_at (&args->detail, c, x + 2, y + 2));
  real_put (&args->to, colors, x, y, real_at (&args->to, colors, x, y) + weight);
}

ACUITY_FORMULA void
acuity_stack_collapse (const AcuityStackCollapseArgs *args, int x, int y)
{
  const int colors = args->to.planes - 1;
  const Real alpha = args->alpha.data ? real_at (&args->alpha, 0, x, y) : real_of (1);

  for (int c = 0; c < colors; c++)
    {
      Real value = args->coarser.data ? stack_double (&args->coarser, c, x, y) : real_of (0);

      if (args->sums.data)
        value += stack_share (real_at (&args->sums, c, x, y), real_at (&args->sums, colors, x, y));
      real_put (
          &args->to, c, x, y,
          real_pick (alpha > 0.0F, real_clamp (value, args->lowest, args->highest), real_of (0)));
    }
  real_put (&args->to, colors, x, y, alpha);
}
