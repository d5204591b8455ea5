#include "core/filters/align/match.h"

#include "core/filters/align/stages.h"
#include "core/lane.h"

#define RATIO 0.8

static AcuityMatch
match_new (const AcuityStudy *from, int from_index, const AcuityStudy *to, int to_index)
{
  const AcuityKeypoint *a = &from->keypoints->points[from_index];
  const AcuityKeypoint *b = &to->keypoints->points[to_index];
  float growth = b->scale / a->scale;
  float sample = MAX (from->step * growth, (float)to->step);

  return (AcuityMatch){
    { a->x, a->y }, { b->x, b->y }, a->angle, b->angle, growth, 0.6F * sample + 0.08F * b->scale,
  };
}

GArray *
acuity_match (AcuityLane *lane, const AcuityStudy *from, const AcuityStudy *to)
{
  AcuityDescriptors ours = { from->keypoints->descriptors, from->keypoints->count };
  AcuityDescriptors theirs = { to->keypoints->descriptors, to->keypoints->count };
  g_autofree AcuityNearest *forth = g_new0 (AcuityNearest, ours.count);
  g_autofree AcuityNearest *back = g_new0 (AcuityNearest, theirs.count);
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (AcuityMatch));
  AcuityPoint last = { -1, -1 };

  if (ours.count == 0 || theirs.count == 0)
    return matches;
  acuity_align_stages (lane->backend)->find_nearest (lane, ours, theirs, forth);
  acuity_align_stages (lane->backend)->find_nearest (lane, theirs, ours, back);

  for (int i = 0; i < ours.count && acuity_lane_ok (lane); i++)
    if (forth[i].distance < RATIO * RATIO * forth[i].second_distance
        && back[forth[i].index].index == i)
      {
        AcuityMatch match = match_new (from, i, to, forth[i].index);

        /* A place's orientations follow each other, and are no independent evidence. */
        if (acuity_squared_distance (match.from, last) > 0)
          g_array_append_val (matches, match);
        last = match.from;
      }
  return matches;
}
