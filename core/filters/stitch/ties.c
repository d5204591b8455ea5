#include "core/filters/stitch/ties.h"

#include "core/filters/stitch/crew.h"
#include "core/filters/stitch/overlap.h"
#include "core/filters/stitch/votes.h"
#include "core/lane.h"

/* A frame is first tried with so many others, if they have this share of its best one's votes. */
#define FIRST_PARTNERS 8
#define LEAST_VOTE_SHARE 0.04
/* Then, in some rounds, with so many of those that it is not yet connected to. */
#define FURTHER_PARTNERS 3
#define FURTHER_ROUNDS 3
#define MOST_CARD_LANES 8

#define TRIED (-1)

typedef struct
{
  AcuityStitchScene *scene;
  const AcuityStudy *studies;
  const AcuityBackend *backend;
  int *votes;
  int *groups; /* For each frame, one of those that it is connected to; the same for all of them. */
  guint first; /* Of this round's ties. */
} Search;

static void
tie_clear (gpointer data)
{
  AcuityTie *tie = data;

  g_clear_pointer (&tie->matches, g_array_unref);
  g_clear_pointer (&tie->inliers, g_array_unref);
}

GArray *
acuity_ties_new (void)
{
  GArray *ties = g_array_new (FALSE, FALSE, sizeof (AcuityTie));

  g_array_set_clear_func (ties, tie_clear);
  return ties;
}

/* Appends a tie to each of the frame's likeliest partners in other groups. */
static void
propose (const Search *search, int frame, int partners, double least_share)
{
  const AcuityStitchScene *scene = search->scene;
  g_autofree int *votes
      = g_memdup2 (search->votes + (gsize)frame * scene->count, scene->count * sizeof *votes);
  double least = 0;

  for (int i = 0; i < scene->count; i++)
    if (search->groups[i] == search->groups[frame] || scene->shots[i].fate == ACUITY_FATE_BLANK)
      votes[i] = TRIED;
  for (int turn = 0; turn < partners; turn++)
    {
      int best = 0;

      for (int i = 1; i < scene->count; i++)
        best = votes[i] > votes[best] ? i : best;
      if (votes[best] < least)
        return;
      least = fmax (least, least_share * votes[best]);
      votes[best] = TRIED;
      g_array_append_val (scene->ties, ((AcuityTie){ MIN (frame, best), MAX (frame, best) }));
    }
}

static gboolean
try_tie (int index, gpointer data, GError **error)
{
  const Search *search = data;
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (search->backend);

  acuity_overlap_find (lane, search->scene, search->studies,
                       acuity_scene_tie (search->scene, search->first + index));
  return acuity_lane_check (lane, error);
}

static void
join (const Search *search, const AcuityTie *tie)
{
  const int gone = search->groups[tie->to];
  const int kept = search->groups[tie->from];

  for (int i = 0; gone != kept && i < search->scene->count; i++)
    if (search->groups[i] == gone)
      search->groups[i] = kept;
}

static gboolean
run_round (Search *search, int partners, double least_share, const AcuityJob *job, GError **error)
{
  const AcuityStitchScene *scene = search->scene;
  GArray *ties = scene->ties;

  search->first = ties->len;
  for (int i = 0; i < scene->count; i++)
    if (scene->shots[i].fate != ACUITY_FATE_BLANK)
      propose (search, i, partners, least_share);
  for (guint i = ties->len; i-- > search->first;)
    {
      const AcuityTie tie = *acuity_scene_tie (scene, i);

      if (search->votes[tie.from * scene->count + tie.to] == TRIED)
        g_array_remove_index_fast (ties, i);
      search->votes[tie.from * scene->count + tie.to] = TRIED;
      search->votes[tie.to * scene->count + tie.from] = TRIED;
    }
  if (!acuity_crew_run (job, (int)(ties->len - search->first), try_tie, search, error))
    return FALSE;
  for (guint i = ties->len; i-- > search->first;)
    if (acuity_scene_tie (scene, i)->inliers)
      join (search, acuity_scene_tie (scene, i));
    else
      g_array_remove_index_fast (ties, i);
  return TRUE;
}

static int
strongest_first (gconstpointer a, gconstpointer b)
{
  return ((const AcuityTie *)b)->strength - ((const AcuityTie *)a)->strength;
}

static void
keep_largest_group (AcuityStitchScene *scene, const int *groups)
{
  g_autofree int *sizes = g_new0 (int, scene->count);
  int largest = groups[0];

  for (int i = 0; i < scene->count; i++)
    scene->scenes += ++sizes[groups[i]] == 2;
  for (int i = 0; i < scene->count; i++)
    largest = sizes[groups[i]] > sizes[largest] ? groups[i] : largest;
  for (int i = 0; i < scene->count; i++)
    if (sizes[groups[i]] > 1)
      scene->shots[i].fate = groups[i] == largest ? ACUITY_FATE_STITCHED : ACUITY_FATE_ELSEWHERE;
  for (guint i = scene->ties->len; i-- > 0;)
    if (groups[acuity_scene_tie (scene, i)->from] != largest)
      g_array_remove_index_fast (scene->ties, i);
  g_array_sort (scene->ties, strongest_first);
}

gboolean
acuity_ties_find (AcuityStitchScene *scene, const AcuityStudy *studies,
                  const AcuityBackend *backend, const AcuityJob *whole, GError **error)
{
  acuity_autorelease int *votes = acuity_votes_count (studies, scene->count, whole->threads, error);
  g_autofree int *groups = g_new0 (int, scene->count);
  Search search = { scene, studies, backend, votes, groups };
  AcuityStretch stretch = { whole, 0, 1 };
  AcuityJob job = acuity_job_for_stretch (&stretch);

  if (backend->is_gpu)
    job.threads = MIN (job.threads, MOST_CARD_LANES);
  for (int i = 0; i < scene->count; i++)
    groups[i] = i;
  if (!votes || !run_round (&search, FIRST_PARTNERS, LEAST_VOTE_SHARE, &job, error))
    return FALSE;
  stretch = (AcuityStretch){ whole, 1, 0 };
  for (int round = 0; round < FURTHER_ROUNDS; round++)
    if (!run_round (&search, FURTHER_PARTNERS, 0, &job, error))
      return FALSE;
  keep_largest_group (scene, groups);
  return TRUE;
}
