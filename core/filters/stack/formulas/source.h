/* Reading a layer's pixel. */
#pragma once

#include "core/filters/stack/stages.h"
#include "core/real.h"

/* Less coverage than this is none. */
#define STACK_NOTHING 1e-20F

/* Far above any encoded colour, and small enough that no sum of squares overflows. */
#define STACK_LARGEST_COLOR 1e9F

typedef struct
{
  Real color[3]; /* Straight; grey is there three times. */
  Real alpha;    /* Times the mask. All is 0 where the layer does not cover. */
  Real mask;
  Real veto; /* From 1, for none, to nearly 0. */
} StackPixel;

/* 0 where the divisor is. */
ACUITY_FORMULA Real
stack_share (Real value, Real total)
{
  return real_pick (total > 0.0F, value / total, real_of (0));
}

/* A pixel with NaN or Inf in it counts as transparent. */
ACUITY_FORMULA StackPixel
stack_take (const AcuityStackSource *source, int x, int y)
{
  const AcuityRect inside = source->inside;
  const Real across = real_ramp (0, 1) + (float)(x - inside.x);
  const int width = y >= inside.y && y < inside.y + inside.height ? inside.width : 0;
  Truth covers = (across >= 0.0F) & (across < (float)width);
  Real alpha = source->has_alpha ? real_at (&source->pixels, source->colors, x, y) : real_of (1);
  StackPixel pixel;

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      pixel.color[c] = real_at (&source->pixels, acuity_min (c, source->colors - 1), x, y);
      if (source->has_alpha)
        pixel.color[c] /= alpha;
      covers &= real_is_finite (pixel.color[c]);
    }
  pixel.mask = source->mask.data ? real_at (&source->mask, 0, x, y) : real_of (1);
  covers &= (alpha > 0.0F) & (pixel.mask >= 0.0F);
  alpha = real_min (alpha, real_of (1));
  if (!source->is_reduced)
    alpha *= real_min (pixel.mask, real_of (1));
  covers &= alpha > STACK_NOTHING;

  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    pixel.color[c] = real_pick (covers, pixel.color[c], real_of (0));
  pixel.alpha = real_pick (covers, alpha, real_of (0));
  pixel.mask = real_pick (covers, pixel.mask, real_of (0));
  pixel.veto = real_pick (
      covers, source->veto.data ? real_at (&source->veto, 0, x, y) : real_of (1), real_of (0));
  return pixel;
}
