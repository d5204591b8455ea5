/* The way into the photo denoiser's networks and out of them, for both devices. The training's
 * model.py does the same. */
#pragma once

#include "core/filters/photo/pixel-formulas.h"

#define PHOTO_GAIN 4.0F  /* From values to the networks' units. */
#define PHOTO_REACH 8.0F /* No pixel changes by more deviations than this. */

/* Light past 2 or under -1 is put on a logarithmic scale, so that no layer overflows. */
ACUITY_FORMULA float
photo_squeeze (float value)
{
  return value > 2 ? 2 + logf (value - 1) : value < -1 ? -1 - logf (-value) : value;
}

ACUITY_FORMULA float
photo_unsqueeze (float value)
{
  return value > 2 ? 1 + expf (value - 2) : value < -1 ? -expf (-1 - value) : value;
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

ACUITY_FORMULA float
photo_hint (const AcuityPhotoHints *hints, float tone, int which)
{
  const int darker = acuity_min ((int)tone, PHOTO_TONES - 2);
  const float low = hints->tones[darker][which];

  return low + (hints->tones[darker + 1][which] - low) * (tone - (float)darker);
}

/* 2 x 2 pixels and their hints make the 16 channels of one pixel of the input. The layer's last
 * pixels are mirrored, up to the size that a network takes. */
NETWORK_FORMULA void
photo_enter (const AcuityPhotoEnd *args, int column, int row)
{
  const int half_x = args->tensor.rect.x + column;
  const int half_y = args->tensor.rect.y + row;
  float values[16];
  float grey = 0;

  ACUITY_UNROLL
  for (int i = 0; i < 4; i++)
    {
      const int x = 2 * half_x + i % 2 - args->source_x;
      const int y = 2 * half_y + i / 2 - args->source_y;
      float color[3];

      photo_read (&args->source, x < args->source.width ? x : acuity_mirror (x, args->source.width),
                  y < args->source.height ? y : acuity_mirror (y, args->source.height), color);
      ACUITY_UNROLL
      for (int c = 0; c < 3; c++)
        color[c] = photo_squeeze (color[c]);
      photo_to_opponent (color);
      grey += color[0];
      values[i] = (color[0] - 0.5F / PHOTO_ROOT_THIRD) * PHOTO_GAIN;
      values[4 + i] = color[1] * PHOTO_GAIN;
      values[8 + i] = color[2] * PHOTO_GAIN;
    }
  grey *= PHOTO_ROOT_THIRD / 4;
  ACUITY_UNROLL
  for (int i = 0; i < PHOTO_HINTS; i++)
    values[12 + i] = photo_hint (&args->hints, photo_tone (grey), i) * PHOTO_GAIN;
  acuity_row (&args->to, 0, row)[column] = grey;
  network_put (&args->tensor, 0, half_x, half_y, values);
}

/* Takes the noise off one value. Unsqueezing would make a small error large in a bright light, so
 * it may magnify the change only so much. */
ACUITY_FORMULA float
photo_subtract (float value, float noise)
{
  const float most = 4 * fabsf (noise);

  if (value >= -1 && value <= 2)
    return value - noise;
  return value + photo_clamp (photo_unsqueeze (photo_squeeze (value) - noise) - value, -most, most);
}

NETWORK_FORMULA void
photo_leave (const AcuityPhotoEnd *args, int column, int row)
{
  const int x = args->x + column;
  const int y = args->y + row;
  const int from_x = x - args->source_x;
  const int from_y = y - args->source_y;
  const float alpha = photo_alpha (&args->source, from_x, from_y);
  float noise[3] = { 0, 0, 0 };

  if (args->tensor.data)
    {
      const float tone = photo_tone (
          acuity_row (&args->greys, 0, y / 2 - args->tensor.rect.y)[x / 2 - args->tensor.rect.x]);

      ACUITY_UNROLL
      for (int plane = 0; plane < 3; plane++)
        {
          const float most = PHOTO_REACH * photo_hint (&args->hints, tone, plane > 0 ? 2 : 0);
          const float found
              = network_get (&args->tensor, 4 * plane + y % 2 * 2 + x % 2, x / 2, y / 2);

          noise[plane] = photo_clamp (found / PHOTO_GAIN, -most, most);
        }
      photo_from_opponent (noise);
    }
  ACUITY_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < acuity_color_channels (args->to.planes))
      {
        const float value = photo_straight (&args->source, c, from_x, from_y);

        acuity_row (&args->to, c, row)[column]
            = photo_is_usable (value) && alpha != 0.0F ? photo_subtract (value, noise[c]) : value;
      }
  if (acuity_has_alpha (args->to.planes))
    acuity_row (&args->to, args->to.planes - 1, row)[column] = alpha;
}
