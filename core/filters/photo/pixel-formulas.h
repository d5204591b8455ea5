/* The photo denoiser's steps that work pixel by pixel, for both devices. */
#pragma once

#include "core/filters/photo/stages.h"

/* The opponent transform is orthonormal, so white noise keeps its strength. */
#define PHOTO_ROOT_HALF 0.70710678F
#define PHOTO_ROOT_THIRD 0.57735027F
#define PHOTO_ROOT_SIXTH 0.40824829F

/* Far above any light, and low enough for sums of squares. */
#define PHOTO_LARGEST_VALUE 1e6F

/* How far arithmetic may have moved a value of 0 or 1. */
#define PHOTO_ROUNDING 1e-4F

ACUITY_FORMULA float
photo_alpha (const AcuityImage *image, int x, int y)
{
  return acuity_has_alpha (image->planes) ? acuity_row (image, image->planes - 1, y)[x] : 1.0F;
}

ACUITY_FORMULA float
photo_straight (const AcuityImage *image, int plane, int x, int y)
{
  float value = acuity_row (image, plane, y)[x];
  float alpha = photo_alpha (image, x, y);

  return alpha == 1.0F ? value : alpha == 0.0F ? 0.0F : value / alpha;
}

ACUITY_FORMULA int
photo_is_usable (float value)
{
  return fabsf (value) <= PHOTO_LARGEST_VALUE;
}

/* A hidden pixel is looked out from for as far as a block reaches, and its mirror image lies twice
 * as far away. */
#define PHOTO_LOOKOUT (PHOTO_BLOCK - 1)
#define PHOTO_MIRROR_REACH (2 * PHOTO_LOOKOUT - 1)

ACUITY_FORMULA int
photo_shows (const AcuityImage *image, int x, int y)
{
  return x >= 0 && y >= 0 && x < image->width && y < image->height
         && photo_alpha (image, x, y) != 0.0F;
}

/* Moves from a hidden pixel to its mirror image behind the nearest edge, if there is one. As black,
 * it would darken that edge, and leave its blocks without a like. */
ACUITY_FORMULA void
photo_mirror_hidden (const AcuityImage *image, int *x, int *y)
{
  for (int distance = 1; distance <= PHOTO_LOOKOUT; distance++)
    for (int way = 0; way < 8; way++)
      {
        /* The four along the axes come first. */
        const int across = way < 4 ? (way == 0) - (way == 1) : 1 - (way & 2);
        const int down = way < 4 ? (way == 2) - (way == 3) : 1 - 2 * (way & 1);
        int steps = 2 * distance - 1;

        if (!photo_shows (image, *x + distance * across, *y + distance * down))
          continue;
        if (!photo_shows (image, *x + steps * across, *y + steps * down))
          steps = distance;
        *x += steps * across;
        *y += steps * down;
        return;
      }
}

/* A pixel's straight colour, as three values that are safe to compute with. */
ACUITY_FORMULA void
photo_read (const AcuityImage *image, int x, int y, float color[3])
{
  if (photo_alpha (image, x, y) == 0.0F)
    photo_mirror_hidden (image, &x, &y);
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    {
      color[c] = photo_straight (image, image->planes < 3 ? 0 : c, x, y);
      color[c] = photo_is_usable (color[c]) ? color[c] : 0.0F;
    }
}

ACUITY_FORMULA void
photo_to_opponent (float color[3])
{
  const float luma = (color[0] + color[1] + color[2]) * PHOTO_ROOT_THIRD;
  const float red = (color[0] - color[2]) * PHOTO_ROOT_HALF;

  color[2] = (color[0] + color[2] - 2 * color[1]) * PHOTO_ROOT_SIXTH;
  color[1] = red;
  color[0] = luma;
}

ACUITY_FORMULA void
photo_from_opponent (float color[3])
{
  const float grey = color[0] * PHOTO_ROOT_THIRD;
  const float red = color[1] * PHOTO_ROOT_HALF;
  const float purple = color[2] * PHOTO_ROOT_SIXTH;

  color[0] = grey + purple + red;
  color[1] = grey - 2 * purple;
  color[2] = grey + purple - red;
}

/* From colour times alpha to opponent planes. */
ACUITY_FORMULA void
photo_split (const AcuityPhotoPixels *args, int x, int y)
{
  float color[3];

  photo_read (&args->from, x, y, color);
  if (args->to.planes == 3)
    photo_to_opponent (color);
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < args->to.planes)
      acuity_row (&args->to, c, y)[x] = color[c] * args->exposure;
}

/* To the coarse picture, by plain means. */
ACUITY_FORMULA void
photo_reduce (const AcuityPhotoPixels *args, int x, int y)
{
  const int scale = PHOTO_COARSE_SCALE;

  for (int plane = 0; plane < args->to.planes; plane++)
    {
      float sum = 0;

      for (int j = 0; j < scale; j++)
        for (int i = 0; i < scale; i++)
          sum += acuity_row (&args->from, plane, args->y + y * scale + j)[args->x + x * scale + i];
      acuity_row (&args->to, plane, y)[x] = sum / (float)(scale * scale);
    }
}

/* Adds to the colour planes what the coarse picture gained from `source` to `from`, enlarged. The
 * place is that of `to` among the fine pixels that the coarse picture covers. */
ACUITY_FORMULA void
photo_correct (const AcuityPhotoPixels *args, int x, int y)
{
  const int scale = PHOTO_COARSE_SCALE;
  const int left = (args->x + x - scale / 2) / scale;
  const int top = (args->y + y - scale / 2) / scale;
  const float across = ((float)((args->x + x - scale / 2) % scale) + 0.5F) / (float)scale;
  const float down = ((float)((args->y + y - scale / 2) % scale) + 0.5F) / (float)scale;

  for (int plane = 1; plane < 3; plane++)
    for (int j = 0; j < 2; j++)
      {
        const float *after = acuity_row (&args->from, plane, top + j) + left;
        const float *before = acuity_row (&args->source, plane, top + j) + left;

        acuity_row (&args->to, plane, y)[x]
            += (j ? down : 1 - down)
               * ((1 - across) * (after[0] - before[0]) + across * (after[1] - before[1]));
      }
}

/* Normal noise that is cut off at a limit moves the mean away from it. Given the mean's distance
 * from the limit, this is how far it was moved, to within a fiftieth of the deviation. */
ACUITY_FORMULA float
photo_clipping_bias (float distance, float deviation)
{
  const float at_limit = 0.39894228F * deviation;
  const float span = 2.5F * deviation;
  float share;

  if (distance >= at_limit + span || deviation == 0.0F)
    return 0;
  if (distance <= at_limit)
    return distance;
  share = 1 - (distance - at_limit) / span;
  return at_limit * share * (share * share) * (share * share);
}

/* From opponent planes to straight colour. `source` gives alpha, and the values that are no light.
 */
ACUITY_FORMULA void
photo_join (const AcuityPhotoPixels *args, int x, int y)
{
  const int from_x = args->x + x;
  const int from_y = args->y + y;
  const float luma = acuity_row (&args->from, 0, from_y)[from_x];
  const float alpha = photo_alpha (&args->source, from_x, from_y);
  float color[3] = { luma, 0, 0 };

  if (args->from.planes == 3)
    {
      color[1] = acuity_row (&args->from, 1, from_y)[from_x];
      color[2] = acuity_row (&args->from, 2, from_y)[from_x];
      photo_from_opponent (color);
    }
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < args->from.planes)
      {
        float original = photo_straight (&args->source, c, from_x, from_y);
        float value = color[c];

        /* The survey may have missed a few values past the limits. */
        if (original > -PHOTO_ROUNDING && original < 1 + PHOTO_ROUNDING)
          value += photo_clipping_bias (1 - value, args->clipped_noise[1])
                   - photo_clipping_bias (value, args->clipped_noise[0]);
        acuity_row (&args->to, c, y)[x]
            = photo_is_usable (original) && alpha != 0.0F ? value / args->exposure : original;
      }
  if (acuity_has_alpha (args->to.planes))
    acuity_row (&args->to, args->to.planes - 1, y)[x] = alpha;
}
