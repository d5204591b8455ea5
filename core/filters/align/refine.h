/* The photometric refinement of a map that is nearly right. */
#pragma once

#include "core/filters/align/fit.h"
#include "core/filters/align/study.h"

typedef struct
{
  AcuityMatrix matrix;
  gboolean is_better; /* Whether the patches correlate more under it than they did at first. */
  double agreement;   /* The share of the patches that correlate well; 1 where there are none. */
} AcuityRefinement;

/* Reads parts of both frames, on this thread. */
AcuityRefinement acuity_refine (AcuityModel model, const AcuityStudy *from, const AcuityStudy *to,
                                AcuityMatrix matrix, int threads);
