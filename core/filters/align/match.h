/* Which points of two frames look alike. */
#pragma once

#include "core/filters/align/matrix.h"
#include "core/filters/align/study.h"

typedef struct
{
  AcuityPoint from, to;
  float from_angle, to_angle;
  float growth; /* The ratio of their scales. */
  float spread; /* How far apart, about, a right pair lies under the right map, in pixels. */
} AcuityMatch;

/* The pairs that pass Lowe's ratio test and are each other's nearest; one for each place. Empty on
 * a failed lane. */
GArray *acuity_match (AcuityLane *lane, const AcuityStudy *from, const AcuityStudy *to);
