/* The map that most matches agree on, whatever the others say. */
#pragma once

#include "core/filters/align/fit.h"
#include "core/filters/align/match.h"

static inline AcuityPair
acuity_match_to_pair (const AcuityMatch *match, double trust)
{
  double weight = trust / (match->spread * match->spread);

  return (AcuityPair){ match->from, match->to, { weight, 0, weight } };
}

/* Sampling with a truncated cost and local optimisation (Lebeda, Matas and Chum, 2012), from a
 * fixed seed. `rect` is the frame that the matches come from. FALSE if no sample is plausible. */
gboolean acuity_consensus_find (AcuityModel model, const GArray *matches, AcuityRect rect,
                                AcuityMatrix *matrix);

/* The matches that agree with `matrix` in place, orientation and scale, as weighted AcuityPair. */
GArray *acuity_consensus_inliers (const GArray *matches, const AcuityMatrix *matrix);
