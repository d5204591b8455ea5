/* The way into the photo denoiser's networks and out of them, for both devices. The training's
 * model.py does the same. */
#pragma once

#include "core/filters/photo/pixel-formulas.h"

#define PHOTO_GAIN 4.0F  /* From values to the networks' units. */
#define PHOTO_REACH 8.0F /* No pixel changes by more deviations than this. */
#define PHOTO_STEEPEST 4.0F

/* Light past 2 or under -1 is put on a logarithmic scale, so that no layer overflows. */
ACUITY_FORMULA float
photo_squeeze (float value)
{
  return value > 2 ? 2 + logf (value - 1) : value < -1 ? -1 - logf (-value) : value;
}

/* By how much squeezing has narrowed the noise about a value. */
ACUITY_FORMULA float
photo_narrowing (float squeezed)
{
  return squeezed > 2 ? expf (squeezed - 2) : squeezed < -1 ? expf (-1 - squeezed) : 1;
}

/* Unlike fminf() and fmaxf(), this is two instructions on the processor. */
ACUITY_FORMULA float
photo_clamp (float value, float low, float high)
{
  value = value > low ? value : low;
  return value < high ? value : high;
}

/* A squeezed grey's place among the tones. */
ACUITY_FORMULA float
photo_tone (float grey)
{
  const float place = grey > 1 ? PHOTO_TONES - (PHOTO_TONES - PHOTO_PLAIN_TONES) / grey
                               : PHOTO_PLAIN_TONES * grey;

  return photo_clamp (place - 0.5F, 0, PHOTO_TONES - 1);
}

/* As the network sees it, where the squeezed grey is this. */
ACUITY_FORMULA void
photo_hints_at (const AcuityPhotoHints *hints, float grey, float found[PHOTO_HINTS])
{
  const float tone = photo_tone (grey);
  const float scale = 1 / photo_narrowing (grey);
  const int darker = acuity_min ((int)tone, PHOTO_TONES - 2);

  ACUITY_UNROLL
  for (int i = 0; i < PHOTO_HINTS; i++)
    {
      const float low = hints->tones[darker][i];

      found[i] = (low + (hints->tones[darker + 1][i] - low) * (tone - (float)darker)) * scale;
    }
}

/* A pixel's straight colour, if it shows and is light. */
ACUITY_FORMULA int
photo_fetch (const AcuityImage *image, int x, int y, float color[3])
{
  if (!photo_shows (image, x, y))
    return 0;
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    color[c] = photo_straight (image, image->planes < 3 ? 0 : c, x, y);
  return photo_is_usable (color[0]) && photo_is_usable (color[1]) && photo_is_usable (color[2]);
}

/* 2 x 2 pixels and their hints make the 16 channels of one pixel of the input. What is hidden, or
 * past the layer's edge, mirrors what shows. Further out it is 0, which the networks have learned
 * to look past. */
NETWORK_FORMULA void
photo_enter (const AcuityPhotoEnd *args, int column, int row)
{
  const int half_x = args->tensor.rect.x + column;
  const int half_y = args->tensor.rect.y + row;
  float values[16];
  float grey = 0;
  float gain = 0;

  ACUITY_UNROLL
  for (int i = 0; i < 4; i++)
    {
      float color[3] = { 0, 0, 0 };
      int x = 2 * half_x + i % 2 - args->source_x;
      int y = 2 * half_y + i / 2 - args->source_y;
      int shows;

      if (!photo_shows (&args->source, x, y))
        photo_mirror_hidden (&args->source, &x, &y);
      shows = photo_fetch (&args->source, x, y, color);
      ACUITY_UNROLL
      for (int c = 0; c < 3; c++)
        color[c] = shows ? photo_squeeze (color[c] * args->exposure) - 0.5F : 0;
      photo_to_opponent (color);
      ACUITY_UNROLL
      for (int c = 0; c < 3; c++)
        values[4 * c + i] = color[c] * PHOTO_GAIN;
      grey += color[0];
      gain = shows ? PHOTO_GAIN : gain;
    }
  grey = 0.5F + grey * PHOTO_ROOT_THIRD / 4;
  photo_hints_at (&args->hints, grey, values + 12);
  ACUITY_UNROLL
  for (int i = 0; i < PHOTO_HINTS; i++)
    values[12 + i] *= gain;
  acuity_row (&args->to, 0, row)[column] = grey;
  network_put (&args->tensor, 0, half_x, half_y, values);
}

/* How far a value lies from the mean of those around it that are within `reach`. */
ACUITY_FORMULA float
photo_stray (const AcuityImage *image, int c, int x, int y, float value, float reach)
{
  float sum = 0;
  float count = 0;

  ACUITY_NO_UNROLL
  for (int i = 0; i < 25; i++)
    {
      const int u = x + i % 5 - 2;
      const int v = y + i / 5 - 2;
      const float step = photo_shows (image, u, v) ? value - photo_straight (image, c, u, v) : NAN;

      sum += fabsf (step) <= reach ? step : 0;
      count += fabsf (step) <= reach ? 1 : 0;
    }
  return sum / count;
}

/* From the noise in a squeezed value to that in the value. In the brightest lights it is lost in
 * the network's rounding, so there a plain mean of like neighbours takes over. */
ACUITY_FORMULA float
photo_widen (const AcuityPhotoEnd *args, int c, int x, int y, float value, float noise,
             float deviation)
{
  const float light = value * args->exposure;
  const float slope = light > 2 ? light - 1 : light < -1 ? -light : 1;
  const float trust = PHOTO_STEEPEST * PHOTO_STEEPEST / (slope * slope);
  const float share
      = args->source.planes < 3 ? args->shares[0] : fminf (args->shares[0], args->shares[1]);

  noise *= slope / args->exposure;
  if (slope <= PHOTO_STEEPEST)
    return noise;
  return trust * noise
         + (1 - trust) * share
               * photo_stray (&args->source, c, x, y, value, 4 * deviation / args->exposure);
}

NETWORK_FORMULA void
photo_leave (const AcuityPhotoEnd *args, int column, int row)
{
  const int x = args->x + column;
  const int y = args->y + row;
  const int from_x = x - args->source_x;
  const int from_y = y - args->source_y;
  float deviation = 0;
  float noise[3] = { 0, 0, 0 };
  float color[3];
  const int is_cleaned = args->tensor.data && photo_fetch (&args->source, from_x, from_y, color);

  if (is_cleaned)
    {
      const float grey
          = acuity_row (&args->greys, 0, y / 2 - args->tensor.rect.y)[x / 2 - args->tensor.rect.x];
      float hints[PHOTO_HINTS];

      photo_hints_at (&args->hints, grey, hints);
      deviation
          = sqrtf ((hints[0] * hints[0] + 2 * hints[2] * hints[2]) / 3) * photo_narrowing (grey);
      ACUITY_UNROLL
      for (int plane = 0; plane < 3; plane++)
        {
          const float most = PHOTO_REACH * hints[plane > 0 ? 2 : 0];
          const float found
              = network_get (&args->tensor, 4 * plane + y % 2 * 2 + x % 2, x / 2, y / 2);

          noise[plane] = args->shares[plane > 0] * photo_clamp (found / PHOTO_GAIN, -most, most);
        }
      photo_from_opponent (noise);
    }
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < acuity_color_channels (args->to.planes))
      acuity_row (&args->to, c, row)[column]
          = is_cleaned
                ? color[c] - photo_widen (args, c, from_x, from_y, color[c], noise[c], deviation)
                : photo_straight (&args->source, c, from_x, from_y);
  if (acuity_has_alpha (args->to.planes))
    acuity_row (&args->to, args->to.planes - 1, row)[column]
        = photo_alpha (&args->source, from_x, from_y);
}
