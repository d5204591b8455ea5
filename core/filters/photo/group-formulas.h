/* The arithmetic of matching and filtering, for both devices. */
#pragma once

#include "core/filters/photo/pixel-formulas.h"

#define PHOTO_PLACES (PHOTO_WINDOW_PITCH * PHOTO_WINDOW_PITCH)

ACUITY_FORMULA int
photo_place (int column, int row)
{
  return row * PHOTO_WINDOW_PITCH + column;
}

/* Orders candidates by distance, and then by place. The leader's key is its bare place, which is
 * under every other. */
ACUITY_FORMULA int32_t
photo_key (float distance, int place)
{
  return (int32_t)(acuity_float_bits (distance) | (PHOTO_PLACES - 1)) + 1 + place;
}

/* From the sum of a block of the first plane. */
ACUITY_FORMULA uint8_t
photo_shade (float sum, int planes)
{
  float shade = sum * (planes == 3 ? PHOTO_ROOT_THIRD : 1.0F) * PHOTO_SHADES / PHOTO_BLOCK_AREA;

  return (uint8_t)acuity_max (acuity_min ((int)shade, PHOTO_SHADES - 1), 0);
}

/* Floats from a plane's start to the corner of a member. */
ACUITY_FORMULA size_t
photo_member_offset (const AcuityPhotoGroups *groups, int column, int row, int place, size_t pitch)
{
  int x = groups->x + column * groups->search.step + place % PHOTO_WINDOW_PITCH;
  int y = groups->y + row * groups->search.step + place / PHOTO_WINDOW_PITCH;

  return (size_t)(y - groups->search.radius) * pitch + (size_t)(x - groups->search.radius);
}

/* The share of a coefficient that is kept: all or nothing, or by Wiener's rule. */
ACUITY_FORMULA float
photo_threshold (float coefficient, float variance)
{
  return coefficient * coefficient >= variance ? 1.0F : 0.0F;
}

ACUITY_FORMULA float
photo_wiener (float pilot, float variance)
{
  float power = pilot * pilot + 1e-20F;

  return ACUITY_QUOTIENT (power, power + variance);
}

/* A group counts for more, the less noise is left in it: `kept` sums the squared shares. */
ACUITY_FORMULA float
photo_group_weight (float kept)
{
  return 1 / kept;
}

/* Across a block, a parabola close to Kaiser's window for beta = 2. */
ACUITY_FORMULA float
photo_taper (int i)
{
  return 1 - 0.046F * (float)((i - 3) * (i - 4));
}
