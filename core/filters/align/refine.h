/* The photometric refinement of a map that is nearly right. */
#pragma once

#include "core/filters/align/fit.h"
#include "core/filters/align/study.h"

#define ACUITY_PAIRS_SHOWN 100

typedef struct
{
  AcuityMatrix matrix;
  gboolean is_better; /* Whether the patches correlate more under it than they did at first. */
  double agreement;   /* The share of the patches that correlate well; 1 where there are none. */
  double sharpness;   /* The logarithm of the ratio of `from`'s to `to`'s; or NaN. */
  double likeness;    /* The patches' mean logarithm of their signal over their difference. */
  AcuityPair some[ACUITY_PAIRS_SHOWN]; /* Of the patches that correlate well. */
  int count;
} AcuityRefinement;

/* Reads parts of both frames, on this thread. `bodies` is NULL, or has the part of each that shows
 * a body on black. */
AcuityRefinement acuity_refine (AcuityModel model, const AcuityStudy *from, const AcuityStudy *to,
                                AcuityMatrix matrix, const AcuityRect *bodies, int threads);
