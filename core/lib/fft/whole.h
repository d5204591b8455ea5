/* The transform of a whole picture on the processor. */
#pragma once

#include "core/lane.h"

#include <complex.h>

/* Row after row. The sides are multiples of 8, and the memory is aligned for any vector. */
typedef struct
{
  float complex *values;
  int width, height;
} AcuityWaves;

/* In a processor's lane's scratch, and not initialised. */
AcuityWaves acuity_waves_new (AcuityLane *lane, int width, int height);

/* Either coordinate may be negative, or past the end. */
static inline float complex *
acuity_waves_at (const AcuityWaves *waves, int x, int y)
{
  x += x < 0 ? waves->width : 0;
  y += y < 0 ? waves->height : 0;
  /* Seldom is a division needed. */
  if ((guint)x >= (guint)waves->width || (guint)y >= (guint)waves->height)
    {
      x = acuity_modulo (x, waves->width);
      y = acuity_modulo (y, waves->height);
    }
  return waves->values + (gsize)y * waves->width + x;
}

static inline float
acuity_power (float complex value)
{
  return crealf (value) * crealf (value) + cimagf (value) * cimagf (value);
}

/* In place, on the lane's threads. The second undoes the first. */
void acuity_waves_transform (AcuityLane *lane, const AcuityWaves *waves);
void acuity_waves_restore (AcuityLane *lane, const AcuityWaves *waves);
