/* The sRGB curve, to a float's precision at any brightness. babl's own is fitted for values up to
 * white, and is off by up to 7% above it. */
#include "core/real.h"

#define OFFSET 0.055F
#define SLOPE 12.92F
#define KNEE 0.04045F /* Below this tone, the curve is a line. */

/* Each series is (f(x) - 1) / x, interpolated at the Chebyshev points of its range. */
typedef struct
{
  float exponent;
  float series[8]; /* Of (1 + x)^exponent, for 1 + x between the roots of a half and of two. */
} Power;

static const Power decoding = { 0.4F,
                                { 0.4F, -0.12000044F, 0.064001456F, -0.041564006F, 0.029853286F,
                                  -0.023674838F, 0.020472428F, -0.012041546F } };
static const Power encoding = { 1 / 2.4F,
                                { 0.41666666F, -0.1215282F, 0.06414109F, -0.04138825F, 0.029590169F,
                                  -0.023375161F, 0.020147039F, -0.011828397F } };
/* Of 2^x, from -0.5 to 0.5. */
static const float doubling[]
    = { 0.6931472F, 0.2402265F, 0.05550357F, 0.009618083F, 0.0013390863F, 0.00015453163F };

/* As two sums, of the even and the odd terms, which do not wait for each other. */
ACUITY_ALWAYS_INLINE Real
evaluate (const float *series, int terms, Real x)
{
  const Real square = x * x;
  Real even = real_of (series[terms - 2]);
  Real odd = real_of (series[terms - 1]);

  ACUITY_UNROLL
  for (int i = terms - 4; i >= 0; i -= 2)
    {
      even = even * square + series[i];
      odd = odd * square + series[i + 1];
    }
  return 1 + even * x + odd * square;
}

/* For a normal, positive value, which is 2^octave x mantissa. */
ACUITY_ALWAYS_INLINE Real
raise_to (Real value, const Power *power)
{
  const float rounder = 0x1.8p23F; /* A sum with it has no fraction. */
  const Truth octave = ((Truth)value - (int32_t)acuity_float_bits ((float)G_SQRT2 / 2)) >> 23;
  const Real mantissa = (Real)((Truth)value - octave * (1 << 23));
  const Real octaves = __builtin_convertvector (octave, Real) * power->exponent;
  const Real whole = octaves + rounder - rounder;

  return evaluate (power->series, G_N_ELEMENTS (power->series), mantissa - 1)
         * (Real)((__builtin_convertvector (whole, Truth) + 127) << 23)
         * evaluate (doubling, G_N_ELEMENTS (doubling), octaves - whole);
}

/* Both are arranged so that white stays exactly 1. */
ACUITY_ALWAYS_INLINE Real
to_light (Real tone)
{
  const Real base = tone + (1 - tone) * (OFFSET / (1 + OFFSET));

  return real_pick (tone > KNEE,
                    base * base * raise_to (real_max (base, real_of (KNEE)), &decoding),
                    tone * (1 / SLOPE));
}

ACUITY_ALWAYS_INLINE Real
to_tone (Real light)
{
  const Real root = raise_to (real_max (light, real_of (KNEE / SLOPE)), &encoding);

  return real_pick (light > KNEE / SLOPE, root + (root - 1) * OFFSET, light * SLOPE);
}

ACUITY_ALWAYS_INLINE AcuityVector
bend (Real value, Truth is_color, AcuitySpace to)
{
  return real_pick (is_color & real_is_finite (value),
                    to == ACUITY_SPACE_LINEAR ? to_light (value) : to_tone (value), value);
}

static void
apply_srgb (float *pixels, gsize count, int channels, AcuitySpace to)
{
  const gsize rest = count * channels % REAL_LANES;
  float *const end = pixels + count * channels - rest;
  AcuityVector last = { 0 };
  Truth is_color;

  for (int i = 0; i < REAL_LANES; i++)
    is_color[i] = i % channels < acuity_color_channels (channels) ? -1 : 0;
  for (; pixels < end; pixels += REAL_LANES)
    *(AcuityVector *)pixels = bend (real_load (pixels), is_color, to);
  memcpy (&last, end, rest * sizeof (float));
  last = bend (last, is_color, to);
  memcpy (end, &last, rest * sizeof (float));
}

void
ACUITY_FOR_ISA (acuity_add_srgb_curve) (AcuityBackend *backend)
{
  backend->apply_srgb = apply_srgb;
}
