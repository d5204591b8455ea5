/* What a lens adds to the turning of the sky: a polynomial through the stars' misses. */
#pragma once

#include "core/filters/align/cholesky.h"
#include "core/filters/align/fit.h"

typedef struct
{
  int degree;            /* 0 for none. */
  AcuityPoint low, high; /* It goes on past the stars as it is at these bounds of theirs. */
  double longest;
  double terms[2][ACUITY_MOST_UNKNOWNS];
} AcuityBend;

/* From each pair's `to` to where the matrix takes its `from`. It has the least degree that is
 * clearly better than a lower one. */
AcuityBend acuity_bend_fit (const AcuityPair *pairs, int count, const AcuityMatrix *matrix);
AcuityPoint acuity_bend_at (const AcuityBend *bend, AcuityPoint at);
