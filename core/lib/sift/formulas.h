/* Finding points in a pyramid, after Lowe, "Distinctive image features from scale-invariant
 * keypoints" (2004). Both devices compile this. */
#pragma once

#include "core/formula.h"

#define ACUITY_SIFT_MAX_LAYERS 8
#define ACUITY_SIFT_MAX_OCTAVES 12 /* That are in memory at once. */

/* No point lies this close to an octave's edge, in its own pixels. */
#define ACUITY_SIFT_BORDER 5
/* How far interpolation may lead from the extremum that it started at. */
#define ACUITY_SIFT_WANDER 5
/* How far a point may lie from its sample, in pixels and in levels. */
#define ACUITY_SIFT_MAX_OFFSET 0.7F

/* The widest Gaussian that the settings can ask for fits. */
#define ACUITY_SIFT_MAX_RADIUS 255

typedef struct
{
  int radius;
  float weights[ACUITY_SIFT_MAX_RADIUS + 1]; /* From the centre outwards, and 0 past the radius. */
} AcuitySiftGaussian;

/* The part of one octave that a tile holds. Rectangles are relative to `levels`. */
typedef struct
{
  AcuityImage levels; /* One Gaussian a plane. Their differences are never stored. */
  AcuityRect search;  /* Where this tile looks for extrema. */
  AcuityRect inner;   /* The whole octave, less its border. */
} AcuitySiftOctave;

typedef struct
{
  int n_octaves, layers;
  float sigma;    /* Of each octave's first level. */
  float contrast; /* The least difference of Gaussians at a point. */
  float edge;
  AcuitySiftOctave octaves[ACUITY_SIFT_MAX_OCTAVES];
} AcuitySiftPyramid;

/* A point in its octave's pixels. The offsets stay apart from the sample, so that no rounding
 * depends on where the tile starts. */
typedef struct
{
  int x, y;
  int16_t octave, level;
  float dx, dy, sigma, response;
  float turns; /* The orientation, from 0 up to 1. */
} AcuitySiftSpot;

/* ---- The grey image ---- */

#define ACUITY_SIFT_HIDDEN_GREY 0.5F

/* The luma of a pixel's straight colour, so that changes of alpha are no contrast. It is not finite
 * where the pixel is hidden: mostly transparent, NaN or Inf. */
ACUITY_FORMULA float
acuity_sift_luma (const float *pixel, size_t plane, int channels)
{
  float luma = channels < 3 ? pixel[0]
                            : 0.299F * pixel[0] + 0.587F * pixel[plane] + 0.114F * pixel[2 * plane];
  float alpha = pixel[(channels - 1) * plane];

  if (!acuity_has_alpha (channels))
    return luma;
  return alpha >= 0.25F ? luma / alpha : INFINITY;
}

/* The limit keeps the cube of any difference finite. */
ACUITY_FORMULA float
acuity_sift_grey (float luma)
{
  const float limit = 65536.0F;
  float grey = luma < -limit ? -limit : luma;

  grey = grey > limit ? limit : grey;
  return acuity_is_finite (luma) ? grey : ACUITY_SIFT_HIDDEN_GREY;
}

/* Mirrors a position into [first, first + count), about the outermost samples. */
ACUITY_FORMULA int
acuity_sift_reflect (int position, int first, int count)
{
  int period = acuity_max (2 * count - 2, 1);
  int folded = position < first ? first - position : position - first;

  if (folded >= period)
    folded %= period;
  return first + acuity_min (folded, period - folded);
}

/* ---- Extrema ---- */

/* The difference of Gaussians, some pixels and levels away from the sample `at`. */
ACUITY_FORMULA float
acuity_sift_dog (const AcuityImage *levels, const float *at, int x, int y, int level)
{
  at += (ptrdiff_t)levels->plane_size * level + (ptrdiff_t)levels->pitch * y + x;
  return at[levels->plane_size] - at[0];
}

/* Interpolation adds little to a sample's contrast, so weaker ones need no look. */
ACUITY_FORMULA float
acuity_sift_sample_threshold (const AcuitySiftPyramid *pyramid)
{
  return 0.5F * pyramid->contrast;
}

/* Of equal neighbours the first wins, so a blob between two samples makes one point. */
ACUITY_FORMULA int
acuity_sift_is_extremum (const AcuityImage *levels, const float *at)
{
  float centre = acuity_sift_dog (levels, at, 0, 0, 0);
  float sign = centre > 0.0F ? 1.0F : -1.0F;
  int wins = 1;

  ACUITY_UNROLL
  for (int i = 0; i < 27; i++)
    {
      float lead
          = sign * (centre - acuity_sift_dog (levels, at, i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1));

      wins &= i < 13 ? lead > 0.0F : lead >= 0.0F;
    }
  return wins;
}

/* The quadratic through a sample and its neighbours. */
typedef struct
{
  float dx, dy, dlevel;     /* To its extremum. */
  float value;              /* There. */
  float trace, determinant; /* Of its curvature in the plane. */
} AcuitySiftFit;

ACUITY_FORMULA AcuitySiftFit
acuity_sift_fit (const AcuityImage *levels, const float *at)
{
#define D(x, y, level) acuity_sift_dog (levels, at, x, y, level)
  float centre = D (0, 0, 0);
  float gx = 0.5F * (D (1, 0, 0) - D (-1, 0, 0));
  float gy = 0.5F * (D (0, 1, 0) - D (0, -1, 0));
  float gs = 0.5F * (D (0, 0, 1) - D (0, 0, -1));
  float xx = D (1, 0, 0) + D (-1, 0, 0) - 2.0F * centre;
  float yy = D (0, 1, 0) + D (0, -1, 0) - 2.0F * centre;
  float ss = D (0, 0, 1) + D (0, 0, -1) - 2.0F * centre;
  float xy = 0.25F * ((D (1, 1, 0) - D (-1, 1, 0)) - (D (1, -1, 0) - D (-1, -1, 0)));
  float xs = 0.25F * ((D (1, 0, 1) - D (-1, 0, 1)) - (D (1, 0, -1) - D (-1, 0, -1)));
  float ys = 0.25F * ((D (0, 1, 1) - D (0, -1, 1)) - (D (0, 1, -1) - D (0, -1, -1)));
#undef D
  /* The cofactors of the Hessian. */
  float cxx = yy * ss - ys * ys;
  float cyy = xx * ss - xs * xs;
  float css = xx * yy - xy * xy;
  float cxy = xs * ys - xy * ss;
  float cxs = xy * ys - xs * yy;
  float cys = xy * xs - xx * ys;
  float factor = -1.0F / (xx * cxx + xy * cxy + xs * cxs);
  AcuitySiftFit fit;

  fit.dx = factor * (cxx * gx + cxy * gy + cxs * gs);
  fit.dy = factor * (cxy * gx + cyy * gy + cys * gs);
  fit.dlevel = factor * (cxs * gx + cys * gy + css * gs);
  fit.value = centre + 0.5F * (gx * fit.dx + gy * fit.dy + gs * fit.dlevel);
  fit.trace = xx + yy;
  fit.determinant = css;
  return fit;
}

ACUITY_FORMULA int
acuity_sift_fit_is_within (const AcuitySiftFit *fit, float limit)
{
  return fabsf (fit->dx) < limit && fabsf (fit->dy) < limit && fabsf (fit->dlevel) < limit;
}

ACUITY_FORMULA int
acuity_sift_is_inside (AcuityRect rect, int x, int y)
{
  return x >= rect.x && y >= rect.y && x < rect.x + rect.width && y < rect.y + rect.height;
}

/* Moves `spot` to the sample nearest to the true extremum, and returns whether there is one. Where
 * two samples each point to the other, it lies between them, and either will do. */
ACUITY_FORMULA int
acuity_sift_settle (const AcuitySiftOctave *octave, int layers, AcuitySiftSpot *spot,
                    AcuitySiftFit *fit)
{
  const int wander = ACUITY_SIFT_WANDER;
  AcuityRect near = { spot->x - wander, spot->y - wander, 2 * wander + 1, 2 * wander + 1 };
  AcuitySiftSpot last = *spot;

  near = acuity_rect_intersect (near, octave->inner);
  ACUITY_NO_UNROLL
  for (int step = 0; step < 5; step++)
    {
      AcuitySiftSpot next = *spot;

      *fit = acuity_sift_fit (&octave->levels,
                              acuity_row (&octave->levels, spot->level, spot->y) + spot->x);
      if (acuity_sift_fit_is_within (fit, 0.5F))
        return 1;
      if (!acuity_sift_fit_is_within (fit, 4.0F * wander))
        return 0;
      next.x += (int)rintf (fit->dx);
      next.y += (int)rintf (fit->dy);
      next.level += (int)rintf (fit->dlevel);
      if (next.x == last.x && next.y == last.y && next.level == last.level)
        return acuity_sift_fit_is_within (fit, ACUITY_SIFT_MAX_OFFSET);
      if (next.level < 1 || next.level > layers || !acuity_sift_is_inside (near, next.x, next.y))
        return 0;
      last = *spot;
      *spot = next;
    }
  return 0;
}

/* Returns whether the sample that `spot` names leads to a point, and fills in all of it but its
 * orientation. */
ACUITY_FORMULA int
acuity_sift_locate (const AcuitySiftPyramid *pyramid, AcuitySiftSpot *spot)
{
  const AcuitySiftOctave *octave = &pyramid->octaves[spot->octave];
  float edge = pyramid->edge;
  AcuitySiftFit fit;

  if (!acuity_sift_is_extremum (&octave->levels,
                                acuity_row (&octave->levels, spot->level, spot->y) + spot->x)
      || !acuity_sift_settle (octave, pyramid->layers, spot, &fit))
    return 0;
  spot->dx = fit.dx;
  spot->dy = fit.dy;
  spot->sigma = pyramid->sigma * exp2f ((spot->level + fit.dlevel) / pyramid->layers);
  spot->response = fabsf (fit.value);
  return spot->response >= pyramid->contrast
         && fit.trace * fit.trace * edge < (edge + 1.0F) * (edge + 1.0F) * fit.determinant;
}
