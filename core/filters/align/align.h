/* Align Layers, in two steps: finding each frame's map, and moving a frame by its map. */
#pragma once

#include "core/filter.h"
#include "core/filters/align/series.h"

/* Its inputs are the frames, in the order in which they were taken or its reverse, and it has no
 * sink. Its facts are what it has learnt of them, and serve any settings. A frame that cannot be
 * aligned is no error. */
extern const AcuityFilter acuity_align_filter;

/* From its reports: one for each frame, without `matches`; and a frame's matches. */
static inline const AcuityAlignment *
acuity_alignments_of (const GPtrArray *reports)
{
  return g_bytes_get_data (reports->pdata[0], NULL);
}

static inline const AcuityPair *
acuity_matches_of (const GPtrArray *reports, int frame, gsize *count)
{
  *count = g_bytes_get_size (reports->pdata[1 + frame]) / sizeof (AcuityPair);
  return g_bytes_get_data (reports->pdata[1 + frame], NULL);
}
