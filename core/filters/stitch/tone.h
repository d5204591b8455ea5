/* How a change of exposure changes an encoded value. The sRGB curve is a power of the value plus a
 * pedestal, so a gain in light is a gain of that sum. A camera's curve flattens towards white as
 * well: with a `shoulder` of 1, white stays white. Gains are kept as logarithms. */
#pragma once

#include "core/formula.h"

#define ACUITY_PEDESTAL 0.055F
#define ACUITY_GAMMA 2.4F
/* From here to white, all colours come to share one gain, so that a clipped light gets no tint. */
#define ACUITY_NEARLY_WHITE 0.94F

/* The value with its pedestal, where white is 1, and no more than that. */
ACUITY_FORMULA float
acuity_tone_height (float value)
{
  const float height = (value + ACUITY_PEDESTAL) * (1 / (1 + ACUITY_PEDESTAL));

  return height < 1 ? height : 1;
}

/* The logarithm to which a gain adds. */
ACUITY_FORMULA float
acuity_tone_light (float value, float shoulder)
{
  return logf ((value + ACUITY_PEDESTAL) / (1 - shoulder * acuity_tone_height (value)));
}

/* How much the value rises with that. */
ACUITY_FORMULA float
acuity_tone_slope (float value, float shoulder)
{
  return (value + ACUITY_PEDESTAL) * (1 - shoulder * acuity_tone_height (value));
}

/* `factor` is no logarithm. Near black, the curve is a straight line. */
ACUITY_FORMULA float
acuity_tone_apply (float value, float factor, float shoulder)
{
  const float bend = shoulder * acuity_tone_height (value);
  const float toe = ACUITY_GAMMA * value;
  const float base = toe < value + ACUITY_PEDESTAL ? toe : value + ACUITY_PEDESTAL;

  return value + (factor - 1) * base * (1 - bend) / (1 + (factor - 1) * bend);
}
