/* Which frames are worth matching, without comparing each with each. */
#pragma once

#include "core/filters/align/study.h"

/* For each two frames, either way round, a number that grows with the points that they share. It is
 * host memory, or NULL after a lack of that. The time grows as n log n in the points. */
int *acuity_votes_count (const AcuityStudy *studies, int count, int threads, GError **error);
