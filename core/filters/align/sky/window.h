/* The least, the most or the mean of a square around each pixel. */
#pragma once

#include "core/lib/flow/plane.h"

typedef enum
{
  ACUITY_WINDOW_LEAST,
  ACUITY_WINDOW_MOST,
  ACUITY_WINDOW_MEAN,
} AcuityWindowRule;

/* Hidden pixels do not count, and stay hidden. `to` may be `from`. The radius is within the planes'
 * margin. */
void acuity_window_slide (AcuityWindowRule rule, int radius, const AcuityPlane *from,
                          const AcuityPlane *spare, const AcuityPlane *to, int threads);

/* What is bright and narrower than the square takes the tone around it. */
void acuity_window_remove_points (int radius, const AcuityPlane *from, const AcuityPlane *spare,
                                  const AcuityPlane *to, int threads);
