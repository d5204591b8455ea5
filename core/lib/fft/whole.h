/* The transform of a whole picture on the processor. */
#pragma once

#include "core/lane.h"

#include <complex.h>

#ifndef CMPLXF
#define CMPLXF(real, imaginary) __builtin_complex ((float)(real), (float)(imaginary))
#endif

/* Row after row. The sides are multiples of 8, and the memory is aligned for any vector. */
typedef struct
{
  float complex *values;
  int width, height;
} AcuityWaves;

/* In a processor's lane's scratch, and not initialised. */
AcuityWaves acuity_waves_new (AcuityLane *lane, int width, int height);

/* For a position that is near, this is quicker than a division. */
static inline gsize
acuity_waves_wrap (int position, int size)
{
  while (position < 0)
    position += size;
  while (position >= size)
    position -= size;
  return position;
}

/* Either coordinate may be negative, or past the end. */
static inline float complex *
acuity_waves_at (const AcuityWaves *waves, int x, int y)
{
  return waves->values + acuity_waves_wrap (y, waves->height) * waves->width
         + acuity_waves_wrap (x, waves->width);
}

static inline float
acuity_power (float complex value)
{
  return crealf (value) * crealf (value) + cimagf (value) * cimagf (value);
}

/* In place, on the lane's threads. The second undoes the first. */
void acuity_waves_transform (AcuityLane *lane, const AcuityWaves *waves);
void acuity_waves_restore (AcuityLane *lane, const AcuityWaves *waves);
