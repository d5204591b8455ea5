/* All descriptors are sorted into randomised k-d trees (Silpa-Anan and Hartley, 2008), and only
 * those in one leaf are compared. That finds most pairs, which is enough for a vote. */
#include "core/filters/stitch/votes.h"

#include "core/filters/align/arguments.h"
#include "core/memory.h"
#include "core/parallel.h"

#define TREES 4
#define LEAF 32
#define AXES_TRIED 12
#define SAMPLES 24
/* Two descriptors are alike under this share of the mean distance in their leaf. */
#define LIKENESS 0.55

typedef struct
{
  const guint8 *bytes;
  int frame;
} Entry;

typedef struct
{
  Entry *entries; /* A list for each tree. */
  int n_entries, n_frames;
  int *votes;
} Forest;

static int
distance (const guint8 *a, const guint8 *b)
{
  int sum = 0;

  for (int i = 0; i < ACUITY_ALIGN_DESCRIPTOR; i++)
    sum += abs (a[i] - b[i]);
  return sum;
}

/* A point with a double in its own frame is part of a pattern, and says nothing. */
static void
vote (const Forest *forest, const Entry *leaf, int count)
{
  int distances[LEAF][LEAF] = { { 0 } };

  for (int i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      distances[i][j] = distances[j][i] = distance (leaf[i].bytes, leaf[j].bytes);
  for (int i = 0; i < count; i++)
    {
      double limit = 0;

      for (int j = 0; j < count; j++)
        limit += LIKENESS * distances[i][j] / count;
      for (int j = 0; j < count; j++)
        if (j != i && leaf[j].frame == leaf[i].frame && distances[i][j] < limit)
          limit = 0;
      for (int j = 0; j < count; j++)
        if (j != i && distances[i][j] < limit)
          {
            g_atomic_int_inc (&forest->votes[leaf[i].frame * forest->n_frames + leaf[j].frame]);
            g_atomic_int_inc (&forest->votes[leaf[j].frame * forest->n_frames + leaf[i].frame]);
          }
    }
}

/* At the mean of the widest of some axes. Returns how many lie below. */
static int
split (Entry *entries, int count, GRand *random)
{
  int widest = -1;
  int axis = 0;
  int middle = 0;
  int below = 0;

  for (int turn = 0; turn < AXES_TRIED; turn++)
    {
      const int own = g_rand_int_range (random, 0, ACUITY_ALIGN_DESCRIPTOR);
      int sum = 0;
      int squares = 0;

      for (gsize i = 0; i < SAMPLES; i++)
        {
          const int value = entries[i * count / SAMPLES].bytes[own];

          sum += value;
          squares += value * value;
        }
      if (SAMPLES * squares - sum * sum > widest)
        {
          widest = SAMPLES * squares - sum * sum;
          axis = own;
          middle = sum / SAMPLES;
        }
    }
  for (int i = 0; i < count; i++)
    {
      const Entry entry = entries[i];

      entries[i] = entries[below];
      entries[below] = entry;
      below += entry.bytes[axis] <= middle;
    }
  return CLAMP (below, count / 8, count - count / 8);
}

static void
grow (const Forest *forest, Entry *entries, int count, GRand *random)
{
  while (count > LEAF)
    {
      const int below = split (entries, count, random);

      grow (forest, entries, below, random);
      entries += below;
      count -= below;
    }
  vote (forest, entries, count);
}

static void
grow_trees (int start, int end, gpointer data)
{
  const Forest *forest = data;

  for (int tree = start; tree < end; tree++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (tree);

      grow (forest, forest->entries + (gsize)tree * forest->n_entries, forest->n_entries, random);
    }
}

int *
acuity_votes_count (const AcuityStudy *studies, int count, int threads, GError **error)
{
  acuity_autorelease Entry *entries = NULL;
  Forest forest = { .n_frames = count };
  Entry *next;

  for (int i = 0; i < count; i++)
    forest.n_entries += studies[i].keypoints->count;
  entries = acuity_host_allocate (sizeof *entries * TREES * (forest.n_entries + 1), error);
  if (!entries
      || !(forest.votes = acuity_host_allocate_zeros (sizeof (int) * count * count, error)))
    return NULL;
  next = forest.entries = entries;
  for (int tree = 0; tree < TREES; tree++)
    for (int i = 0; i < count; i++)
      for (gsize k = 0; k < (gsize)studies[i].keypoints->count; k++)
        *next++ = (Entry){ studies[i].keypoints->descriptors + k * ACUITY_ALIGN_DESCRIPTOR, i };
  acuity_parallel (threads, TREES, grow_trees, &forest);
  return forest.votes;
}
