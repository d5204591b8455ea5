#include "core/parallel.h"

typedef struct
{
  AcuityRangeFunc func;
  gpointer data;
  int count, ranges;
  int next_range;

  GMutex lock;
  GCond finished;
  int running;
} Group;

static void
run_range (const Group *group, gint64 range)
{
  group->func ((int)(range * group->count / group->ranges),
               (int)((range + 1) * group->count / group->ranges), group->data);
}

static void
help (gpointer data, gpointer unused)
{
  Group *group = data;

  run_range (group, g_atomic_int_add (&group->next_range, 1));
  g_mutex_lock (&group->lock);
  group->running--;
  g_cond_signal (&group->finished);
  g_mutex_unlock (&group->lock);
}

/* The pool has no limit, so a range never waits for one that waits for it. */
static gpointer
pool_new (gpointer unused)
{
  return g_thread_pool_new (help, NULL, -1, FALSE, NULL);
}

void
acuity_parallel (int threads, int count, AcuityRangeFunc func, gpointer data)
{
  static GOnce pool = G_ONCE_INIT;
  int ranges = MIN (threads, count);
  Group group = { func, data, count, ranges, .next_range = 1, .running = ranges - 1 };

  if (ranges <= 1)
    {
      func (0, count, data);
      return;
    }

  g_mutex_init (&group.lock);
  g_cond_init (&group.finished);
  for (int i = 1; i < ranges; i++)
    g_thread_pool_push (g_once (&pool, pool_new, NULL), &group, NULL);
  run_range (&group, 0);

  g_mutex_lock (&group.lock);
  while (group.running > 0)
    g_cond_wait (&group.finished, &group.lock);
  g_mutex_unlock (&group.lock);
  g_cond_clear (&group.finished);
  g_mutex_clear (&group.lock);
}
