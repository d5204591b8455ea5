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

static gboolean
is_distinct (const AcuityNearest *nearest)
{
  return nearest->distance < RATIO * RATIO * nearest->second_distance;
}

/* The partners of the distinct ones among `count` matches, in their order, in `bytes`. */
static AcuityDescriptors
list_partners (const AcuityNearest *forth, int count, AcuityDescriptors theirs, guint8 *bytes)
{
  gsize listed = 0;

  for (const AcuityNearest *own = forth; own < forth + count; own++)
    if (is_distinct (own))
      memcpy (bytes + listed++ * ACUITY_ALIGN_DESCRIPTOR,
              theirs.bytes + (gsize)own->index * ACUITY_ALIGN_DESCRIPTOR, ACUITY_ALIGN_DESCRIPTOR);
  return (AcuityDescriptors){ bytes, (int)listed };
}

GArray *
acuity_match (AcuityLane *lane, const AcuityStudy *from, const AcuityStudy *to)
{
  const AcuityAlignStages *stages = acuity_align_stages (lane->backend);
  AcuityDescriptors ours = { from->keypoints->descriptors, from->keypoints->count };
  AcuityDescriptors theirs = { to->keypoints->descriptors, to->keypoints->count };
  g_autofree AcuityNearest *forth = g_new0 (AcuityNearest, ours.count);
  g_autofree AcuityNearest *back = g_new0 (AcuityNearest, ours.count);
  g_autofree guint8 *bytes = g_malloc_n (ours.count, ACUITY_ALIGN_DESCRIPTOR);
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (AcuityMatch));
  AcuityDescriptors partners;
  AcuityPoint last = { -1, -1 };

  if (ours.count == 0 || theirs.count == 0)
    return matches;
  stages->find_nearest (lane, ours, theirs, forth);
  if (!acuity_lane_ok (lane))
    return matches;
  partners = list_partners (forth, ours.count, theirs, bytes);
  if (partners.count > 0)
    stages->find_nearest (lane, partners, ours, back);

  for (int i = 0, partner = 0; i < ours.count && acuity_lane_ok (lane); i++)
    if (is_distinct (&forth[i]) && back[partner++].index == i)
      {
        AcuityMatch match = match_new (from, i, to, forth[i].index);

        /* A place's orientations follow each other, and are no independent evidence. */
        if (acuity_squared_distance (match.from, last) > 0)
          g_array_append_val (matches, match);
        last = match.from;
      }
  return matches;
}
