/* The arithmetic of stitching that both devices compile. */
#pragma once

#include "core/filters/stack/formulas/source.h"
#include "core/filters/stack/formulas/tables.h"
#include "core/filters/stitch/stages.h"
#include "core/filters/stitch/tone.h"

/* A real is no longer than the nodes' spacing, so three columns of them hold it. */
ACUITY_FORMULA Real
stitch_gain_at (const AcuityStitchToneArgs *args, int color, int x, int y)
{
  const int last = (1 << args->shift) - 1;
  const float per_pixel = 1.0F / (float)(last + 1);
  const float *upper = acuity_row (&args->gains, color, (y + args->y) >> args->shift)
                       + ((x + args->x) >> args->shift);
  const float down = ((float)((y + args->y) & last) + 0.5F) * per_pixel;
  const Real across = (real_ramp (0, 1) + ((float)((x + args->x) & last) + 0.5F)) * per_pixel;
  float nodes[3];

  ACUITY_UNROLL
  for (int i = 0; i < 3; i++)
    nodes[i] = upper[i] + (upper[args->gains.pitch + i] - upper[i]) * down;
  return nodes[0] + (nodes[1] - nodes[0]) * real_min (across, real_of (1))
         + (nodes[2] - nodes[1]) * real_max (across - 1.0F, real_of (0));
}

/* As acuity_tone_apply(). */
ACUITY_FORMULA Real
stitch_tone (Real value, Real factor, float shoulder)
{
  const Real raised = value + ACUITY_PEDESTAL;
  const Real bend = shoulder * real_clamp (raised * (1 / (1 + ACUITY_PEDESTAL)), 0, 1);

  return value
         + (factor - 1.0F) * real_min (raised, ACUITY_GAMMA * value) * (1.0F - bend)
               / (1.0F + (factor - 1.0F) * bend);
}

ACUITY_FORMULA void
acuity_stitch_tone (const AcuityStitchToneArgs *args, int x, int y)
{
  const int colors = args->to.planes - 1;
  const Real alpha = real_at (&args->to, colors, x, y);
  Truth shows = alpha > 0.0F;
  Real values[3];
  Real factors[3];
  Real clipped;
  Real largest;

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      values[c] = real_at (&args->to, acuity_min (c, colors - 1), x, y);
      factors[c] = stitch_gain_at (args, c, x, y);
      shows &= real_is_finite (values[c]);
    }
  largest = real_max (real_max (factors[0], factors[1]), factors[2]);
  clipped = args->is_bounded ? stack_ramp (real_min (real_min (values[0], values[1]), values[2]),
                                           ACUITY_NEARLY_WHITE, 1)
                             : real_of (0);
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < colors)
      {
        const Real value
            = stitch_tone (real_clamp (values[c], -STACK_LARGEST_COLOR, STACK_LARGEST_COLOR),
                           real_mix (factors[c], largest, clipped), args->shoulder);

        real_put (&args->to, c, x, y, real_pick (shows, value, real_of (0)));
      }
  real_put (&args->to, colors, x, y, real_pick (shows, real_min (alpha, real_of (1)), real_of (0)));
}

/* The fourth power narrows the step between two cells, and keeps it free of their corners. */
ACUITY_FORMULA Real
stitch_weight (const AcuityStitchFrameArgs *args, Real alpha, int x, int y)
{
  const Real weight = alpha * real_square (real_square (stack_map_at (&args->say, x, y)));

  return real_pick (weight > STACK_NOTHING, weight, real_of (0));
}

ACUITY_FORMULA void
acuity_stitch_paste (const AcuityStitchFrameArgs *args, int x, int y)
{
  const AcuityImage *to = &args->to;
  const int colors = args->pixels.planes - 1;
  const Real alpha = real_at (&args->pixels, colors, x, y);
  const Real weight = stitch_weight (args, alpha, x, y);

  for (int c = 0; c < colors; c++)
    real_put (to, c, x, y, real_at (to, c, x, y) + weight * real_at (&args->pixels, c, x, y));
  real_put (to, colors, x, y, real_at (to, colors, x, y) + weight);
  real_put (to, colors + 1, x, y, real_max (real_at (to, colors + 1, x, y), alpha));
}

/* Past its edge, a frame goes on as the others do. So its bands are not one-sided there, and frames
 * that agree blend into what they show, however little they overlap. */
ACUITY_FORMULA void
acuity_stitch_seed (const AcuityStitchFrameArgs *args, int x, int y)
{
  const int colors = args->pixels.planes - 1;
  const Real alpha = real_at (&args->pixels, colors, x, y);
  const Real coverage = real_at (&args->pasted, colors + 1, x, y);
  const Real lack = stack_share (coverage - alpha, real_at (&args->pasted, colors, x, y));

  real_put (&args->to, ACUITY_LEVEL_COVERAGE, x, y, coverage);
  real_put (&args->to, ACUITY_LEVEL_WEIGHT, x, y, stitch_weight (args, alpha, x, y));
  for (int c = 0; c < colors; c++)
    real_put (&args->to, ACUITY_LEVEL_COLOR + c, x, y,
              alpha * real_at (&args->pixels, c, x, y) + lack * real_at (&args->pasted, c, x, y));
}
