/* Grain is the fine part of the luminance noise that was removed. */
#pragma once

#include "core/filters/photo/pixel-formulas.h"

/* How much `from`, the result, is darker than `source`, in which it lies at the place given. */
ACUITY_FORMULA void
photo_compare (const AcuityPhotoPixels *args, int x, int y)
{
  const int colors = acuity_color_channels (args->from.planes);
  float sum = 0;

  for (int c = 0; c < colors; c++)
    {
      const float original = photo_straight (&args->source, c, args->x + x, args->y + y);

      sum += photo_is_usable (original) ? original - acuity_row (&args->from, c, y)[x] : 0.0F;
    }
  acuity_row (&args->to, 0, y)[x] = sum / (float)colors;
}

/* Adds a share of that, less its local mean. `to` lies in `from` at the place given. */
ACUITY_FORMULA void
photo_add_grain (const AcuityPhotoPixels *args, int x, int y)
{
  const int reach = PHOTO_GRAIN_REACH;
  float sum = 0;
  float grain;

  for (int j = -reach; j <= reach; j++)
    {
      const float *row = acuity_row (
          &args->from, 0, acuity_min (acuity_max (args->y + y + j, 0), args->from.height - 1));

      for (int i = -reach; i <= reach; i++)
        sum += row[acuity_min (acuity_max (args->x + x + i, 0), args->from.width - 1)];
    }
  grain = acuity_row (&args->from, 0, args->y + y)[args->x + x]
          - sum / (float)((2 * reach + 1) * (2 * reach + 1));
  for (int c = 0; c < acuity_color_channels (args->to.planes); c++)
    acuity_row (&args->to, c, y)[x] += args->grain * grain;
}
