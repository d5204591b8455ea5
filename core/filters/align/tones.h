/* Curves that bring two exposures of a scene to the same tones. */
#pragma once

#include <glib.h>

#define ACUITY_TONE_STEPS 2048

typedef struct
{
  float low, steps_a_unit;
  float table[ACUITY_TONE_STEPS + 2];
} AcuityTones;

/* From one channel's values at the same places in both pictures, which are sorted on return. Each
 * curve flattens what either picture has clipped. */
void acuity_tones_match (float *const values[2], int count, AcuityTones *const tones[2]);

/* For a finite value. */
static inline float
acuity_tones_apply (const AcuityTones *tones, float value)
{
  float at = (value - tones->low) * tones->steps_a_unit;
  int step;

  at = at > 0 ? at : 0;
  at = at < ACUITY_TONE_STEPS ? at : ACUITY_TONE_STEPS;
  step = (int)at;
  return tones->table[step] + (at - step) * (tones->table[step + 1] - tones->table[step]);
}
