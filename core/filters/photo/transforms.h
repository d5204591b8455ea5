/* The orthonormal transforms of a group, in place, on values that lie `pitch` apart. They work on
 * floats, or on the vectors that the including file names as PHOTO_VALUE. */
#pragma once

#include "core/filters/photo/pixel-formulas.h"

#ifndef PHOTO_VALUE
#define PHOTO_VALUE float
#endif
typedef PHOTO_VALUE PhotoValue;

/* cos (k pi / 16) / 2 */
#define PHOTO_COS_1 0.49039264F
#define PHOTO_COS_2 0.46193977F
#define PHOTO_COS_3 0.41573481F
#define PHOTO_COS_4 0.35355339F
#define PHOTO_COS_5 0.27778512F
#define PHOTO_COS_6 0.19134172F
#define PHOTO_COS_7 0.09754516F

/* The DCT's odd half, which is its own inverse. */
ACUITY_FORMULA void
photo_dct_odd (PhotoValue v[4])
{
  const PhotoValue a = v[0], b = v[1], c = v[2], d = v[3];

  v[0] = a * PHOTO_COS_1 + b * PHOTO_COS_3 + c * PHOTO_COS_5 + d * PHOTO_COS_7;
  v[1] = a * PHOTO_COS_3 - b * PHOTO_COS_7 - c * PHOTO_COS_1 - d * PHOTO_COS_5;
  v[2] = a * PHOTO_COS_5 - b * PHOTO_COS_1 + c * PHOTO_COS_7 + d * PHOTO_COS_3;
  v[3] = a * PHOTO_COS_7 - b * PHOTO_COS_5 + c * PHOTO_COS_3 - d * PHOTO_COS_1;
}

ACUITY_FORMULA void
photo_dct (PhotoValue *v, ptrdiff_t pitch)
{
  PhotoValue even[4];
  PhotoValue odd[4];

  ACUITY_UNROLL
  for (int i = 0; i < 4; i++)
    {
      even[i] = v[i * pitch] + v[(7 - i) * pitch];
      odd[i] = v[i * pitch] - v[(7 - i) * pitch];
    }
  photo_dct_odd (odd);
  v[0] = ((even[0] + even[3]) + (even[1] + even[2])) * PHOTO_COS_4;
  v[4 * pitch] = ((even[0] + even[3]) - (even[1] + even[2])) * PHOTO_COS_4;
  v[2 * pitch] = (even[0] - even[3]) * PHOTO_COS_2 + (even[1] - even[2]) * PHOTO_COS_6;
  v[6 * pitch] = (even[0] - even[3]) * PHOTO_COS_6 - (even[1] - even[2]) * PHOTO_COS_2;
  ACUITY_UNROLL
  for (int i = 0; i < 4; i++)
    v[(2 * i + 1) * pitch] = odd[i];
}

ACUITY_FORMULA void
photo_inverse_dct (PhotoValue *v, ptrdiff_t pitch)
{
  const PhotoValue outer = (v[0] + v[4 * pitch]) * PHOTO_COS_4;
  const PhotoValue inner = (v[0] - v[4 * pitch]) * PHOTO_COS_4;
  const PhotoValue outer_slope = v[2 * pitch] * PHOTO_COS_2 + v[6 * pitch] * PHOTO_COS_6;
  const PhotoValue inner_slope = v[2 * pitch] * PHOTO_COS_6 - v[6 * pitch] * PHOTO_COS_2;
  const PhotoValue even[4]
      = { outer + outer_slope, inner + inner_slope, inner - inner_slope, outer - outer_slope };
  PhotoValue odd[4] = { v[pitch], v[3 * pitch], v[5 * pitch], v[7 * pitch] };

  photo_dct_odd (odd);
  ACUITY_UNROLL
  for (int i = 0; i < 4; i++)
    {
      v[i * pitch] = even[i] + odd[i];
      v[(7 - i) * pitch] = even[i] - odd[i];
    }
}

/* One level of Haar's transform, which is its own inverse. */
ACUITY_FORMULA void
photo_haar_level (PhotoValue *v, int count, int gap)
{
  ACUITY_UNROLL
  for (int i = 0; i + gap < count; i += 2 * gap)
    {
      const PhotoValue first = v[i] * PHOTO_ROOT_HALF;

      v[i] = first + v[i + gap] * PHOTO_ROOT_HALF;
      v[i + gap] = first - v[i + gap] * PHOTO_ROOT_HALF;
    }
}

/* Leaves the mean first. */
ACUITY_FORMULA void
photo_haar (PhotoValue *v, int count)
{
  ACUITY_UNROLL
  for (int level = 0; level < 5; level++)
    photo_haar_level (v, count, 1 << level);
}

ACUITY_FORMULA void
photo_inverse_haar (PhotoValue *v, int count)
{
  ACUITY_UNROLL
  for (int level = 4; level >= 0; level--)
    photo_haar_level (v, count, 1 << level);
}
