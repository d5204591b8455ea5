/* Between a layer's values and the floats that filters work on. */
#pragma once

#include "core/formula.h"

/* The encoding table has 256 buckets for each power of two from 2^-24 up to 1. */
#define ACUITY_BUCKET_SHIFT 15
#define ACUITY_BUCKET_FLOOR_BITS ((127U - 24U) << 23)
#define ACUITY_BUCKETS (24 * 256 + 1)

/* A tone curve at 8 bits, in both directions. */
typedef struct
{
  float decode[256];
  /* The bucket's lowest code, shifted up, plus an amount that carries into the code exactly when a
   * value's low bits reach the next code's threshold. One look-up thus rounds correctly. */
  uint32_t encode[ACUITY_BUCKETS];
} AcuityByteCurve;

/* NaN becomes 0. */
ACUITY_FORMULA float
acuity_clamp_unit (float value, float low)
{
  value = value > low ? value : low;
  return value < 1.0F ? value : 1.0F;
}

ACUITY_FORMULA uint32_t
acuity_encode_color (const AcuityByteCurve *curve, float value)
{
  uint32_t bits
      = acuity_float_bits (acuity_clamp_unit (value, 0x1p-24F)) - ACUITY_BUCKET_FLOOR_BITS;
  uint32_t low_bits = bits & ((1U << ACUITY_BUCKET_SHIFT) - 1);

  return (curve->encode[bits >> ACUITY_BUCKET_SHIFT] + low_bits) >> ACUITY_BUCKET_SHIFT;
}

ACUITY_FORMULA uint32_t
acuity_encode_alpha (float alpha)
{
  return (uint32_t)(((int)(acuity_clamp_unit (alpha, 0.0F) * 510.0F) + 1) >> 1);
}

ACUITY_FORMULA float
acuity_decode_alpha (uint32_t code)
{
  return (float)(int)code * (1.0F / 255.0F);
}

/* A hidden NaN or Inf is as harmless as any other hidden colour. */
ACUITY_FORMULA float
acuity_premultiply (float color, float alpha)
{
  return (alpha == 0.0F ? 0.0F : color) * alpha;
}
