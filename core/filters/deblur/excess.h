/* Whether a picture has detail that a kernel would not have let through. */
#pragma once

#include "core/filters/deblur/round.h"

/* Its power over what the kernel and the noise explain, in each direction and octave. */
typedef struct
{
  float most;     /* Of all those. */
  float finest;   /* The least of the finest octave, beyond the noise. */
  float evenness; /* With the kernel undone, the weakest direction's power over the strongest's. */
} AcuityExcess;

/* `fine_share` is that of AcuityDeblurNoise. */
AcuityExcess acuity_slopes_excess (const AcuitySlopes *slopes, float fine_share, AcuityLane *lane,
                                   const AcuitySpot *kernel);
