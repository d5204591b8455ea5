/* From layers to finite colours and features, and back. */
#pragma once

#include "core/filters/render/formulas/common.h"

/* Larger values are cut to this, so that sums of their squares are still floats. */
#define LARGEST 1e10F
/* An error that two denoisers make apart from each other shrinks in their mean. */
#define PILOT_SHARE 0.5F

/* Fills the margins outside the layer. Doing it here spares the host a copy of each tile. */
ACUITY_FORMULA void
acuity_render_mirror (const AcuityMirrorArgs *args, int x, int y)
{
  const AcuityRect layer = args->layer;
  const int row_is_inside = y >= layer.y && y < layer.y + layer.height;

  for (int to = x; to < acuity_min (x + REAL_LANES, args->image.width); to++)
    if (!row_is_inside || to < layer.x || to >= layer.x + layer.width)
      {
        const int column = layer.x + acuity_mirror (to - layer.x, layer.width);
        const int row = layer.y + acuity_mirror (y - layer.y, layer.height);

        for (int plane = 0; plane < args->image.planes; plane++)
          acuity_row (&args->image, plane, y)[to] = acuity_row (&args->image, plane, row)[column];
      }
}

/* NaN and Inf become the mean of their finite neighbours. */
ACUITY_FORMULA Real
mended_at (const AcuityImage *layer, int plane, int x, int y)
{
  Real value = real_at (layer, plane, x, y);

  if (real_any (real_is_finite (value) == 0))
    {
      Real sum = real_of (0);
      Real count = real_of (TINY);

      ACUITY_NO_UNROLL
      for (int i = 0; i < 9; i++)
        {
          const Real other = real_at (layer, plane, x + i % 3 - 1, y + i / 3 - 1);

          sum += real_pick (real_is_finite (other), other, real_of (0));
          count += real_pick (real_is_finite (other), real_of (1), real_of (0));
        }
      value = real_pick (real_is_finite (value), value, sum / count);
    }
  return real_clamp (value, -LARGEST, LARGEST);
}

/* Grey serves for each colour, and a missing layer is black. */
ACUITY_FORMULA Real
color_at (const AcuityImage *layer, int c, int x, int y)
{
  return layer->planes == 0 ? real_of (0) : mended_at (layer, layer->planes < 3 ? 0 : c, x, y);
}

ACUITY_FORMULA Real
alpha_at (const AcuityImage *layer, int x, int y)
{
  return acuity_has_alpha (layer->planes)
             ? real_clamp (mended_at (layer, layer->planes - 1, x, y), 0, 1)
             : real_of (1);
}

ACUITY_FORMULA Real
normal_at (const AcuityPasses *passes, int c, int x, int y)
{
  const Real stored = color_at (&passes->normal, c, x, y);

  return passes->normals_are_unsigned ? 2.0F * stored - alpha_at (&passes->normal, x, y) : stored;
}

/* Of the light, by the renderer's own account. */
ACUITY_FORMULA Real
reported_variance_at (const AcuityPasses *passes, const AcuityImage *features, int x, int y)
{
  Real sum = real_of (0);

  for (int c = 0; c < 3; c++)
    sum += real_abs (color_at (&passes->variance, c, x, y))
           / real_square (divisor_at (features, c, x, y));
  return real_min (sum * (passes->variance_scale / 3), real_of (LARGEST * LARGEST));
}

ACUITY_FORMULA void
acuity_render_gather (const AcuityGatherArgs *args, int x, int y)
{
  const AcuityPasses *passes = &args->passes;
  const Real alpha = alpha_at (&passes->color, x, y);
  Real depth = real_of (0);
  Real facing = real_of (passes->normal.planes ? 0 : 1);
  Real brightest = real_of (0);

  for (int c = 0; c < 3; c++)
    {
      const Real normal = normal_at (passes, c, x, y);
      const Real albedo = passes->albedo.planes
                              ? real_max (color_at (&passes->albedo, c, x, y), real_of (0))
                              : real_of (0.5F);

      real_put (&args->color, c, x, y, color_at (&passes->color, c, x, y));
      real_put (&args->albedo, c, x, y, albedo);
      real_put (&args->features, ACUITY_FEATURE_NORMAL + c, x, y, real_clamp (normal, -2, 2));
      brightest = real_max (brightest, albedo);
      facing += real_abs (normal);
      /* The length serves for a grey depth, a red one and a position alike. */
      depth += real_square (color_at (&passes->depth, c, x, y));
    }
  /* A bright sky has no surface and is no lamp: its albedo is its picture, without noise. */
  real_put (&args->albedo, 3, x, y, real_pick (facing + depth > 0.0F, brightest, real_of (0)));
  real_put (
      &args->features, ACUITY_FEATURE_DEPTH, x, y,
      real_pick (depth > 0.0F, real_log (real_sqrt (depth * (1.0F / 3)) + 0.01F), real_of (0)));
  real_put (&args->features, ACUITY_FEATURE_ALPHA, x, y, alpha);
}

/* From premultiplied colour to straight. `share` is that of the denoised picture in the result. */
ACUITY_FORMULA void
deliver_pixel (const AcuityPasses *passes, const Real denoised[3], Real alpha, float share,
               const AcuityImage *result, int x, int y)
{
  const int colors = acuity_color_channels (passes->color.planes);
  const Real old_alpha = alpha_at (&passes->color, x, y);

  alpha = real_mix (old_alpha, real_clamp (alpha, 0, 1), real_of (share));
  /* What was quite clear or quite opaque stays so, unless the change would show. */
  alpha = real_pick (((old_alpha <= CLEAR_ALPHA) | (old_alpha == 1.0F))
                         & (real_abs (alpha - old_alpha) < 0.002F),
                     old_alpha, alpha);
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      Real color = denoised[c];

      if (passes->pilot.planes)
        color = real_mix (color, color_at (&passes->pilot, c, x, y),
                          PILOT_SHARE * real_min (8.0F * alpha, real_of (1)));
      if (share < 1)
        color = real_mix (color_at (&passes->color, c, x, y), color, real_of (share));
      if (c < colors)
        real_put (result, c, x, y,
                  real_pick (alpha > 0.0F, color / real_max (alpha, real_of (TINY)), real_of (0)));
    }
  if (acuity_has_alpha (passes->color.planes))
    real_put (result, colors, x, y, alpha);
}

ACUITY_FORMULA void
acuity_render_deliver (const AcuityDeliverArgs *args, int x, int y)
{
  Real colors[3];

  for (int c = 0; c < 3; c++)
    colors[c] = real_at (&args->color, c, x, y) + real_at (&args->emission, c, x, y);
  deliver_pixel (&args->passes, colors, real_at (&args->color, 3, x, y), args->share, &args->result,
                 x, y);
}
