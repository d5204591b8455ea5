/* GThreadPool would queue what it has no thread for, and the caller would wait for ever. */
#include "core/parallel.h"

#include <fenv.h>

#ifdef _WIN64
#include <xmmintrin.h>
#endif

#define RETIRE_SECONDS 10

struct AcuityThread
{
  GMutex lock;
  GCond changed;
  AcuityRangeFunc func; /* NULL while there is nothing to do. */
  int start, end;
  gpointer data;
};

static GMutex idle_lock;
static GQueue idle;

void
acuity_use_default_arithmetic (void)
{
  fesetenv (FE_DFL_ENV);
#ifdef _WIN64
  /* MinGW's resets only the x87 unit. */
  _mm_setcsr (_MM_MASK_MASK);
#endif
}

/* Only while nobody has taken it. */
static gboolean
retire (AcuityThread *thread)
{
  G_MUTEX_AUTO_LOCK (&idle_lock, locker);

  return g_queue_remove (&idle, thread);
}

static gboolean
wait_for_work (AcuityThread *thread)
{
  G_MUTEX_AUTO_LOCK (&thread->lock, locker);

  while (!thread->func)
    if (!g_cond_wait_until (&thread->changed, &thread->lock,
                            g_get_monotonic_time () + RETIRE_SECONDS * G_TIME_SPAN_SECOND)
        && retire (thread))
      return FALSE;
  return TRUE;
}

static void
thread_free (AcuityThread *thread)
{
  g_cond_clear (&thread->changed);
  g_mutex_clear (&thread->lock);
  g_free (thread);
}

static gpointer
serve (gpointer data)
{
  AcuityThread *thread = data;

  acuity_use_default_arithmetic ();
  while (wait_for_work (thread))
    {
      thread->func (thread->start, thread->end, thread->data);
      g_mutex_lock (&thread->lock);
      thread->func = NULL;
      g_mutex_unlock (&thread->lock);
      g_cond_broadcast (&thread->changed);
    }
  thread_free (thread);
  return NULL;
}

static AcuityThread *
thread_new (void)
{
  AcuityThread *thread = g_new0 (AcuityThread, 1);
  g_autoptr (GThread) handle = NULL;

  g_mutex_init (&thread->lock);
  g_cond_init (&thread->changed);
  handle = g_thread_try_new ("acuity", serve, thread, NULL);
  if (!handle)
    g_clear_pointer (&thread, thread_free);
  return thread;
}

AcuityThread *
acuity_thread_start (AcuityRangeFunc func, int start, int end, gpointer data)
{
  AcuityThread *thread;

  g_mutex_lock (&idle_lock);
  thread = g_queue_pop_head (&idle);
  g_mutex_unlock (&idle_lock);
  if (!thread && !(thread = thread_new ()))
    return NULL;

  g_mutex_lock (&thread->lock);
  thread->func = func;
  thread->start = start;
  thread->end = end;
  thread->data = data;
  g_mutex_unlock (&thread->lock);
  g_cond_broadcast (&thread->changed);
  return thread;
}

void
acuity_thread_join (AcuityThread *thread)
{
  g_mutex_lock (&thread->lock);
  while (thread->func)
    g_cond_wait (&thread->changed, &thread->lock);
  g_mutex_unlock (&thread->lock);

  g_mutex_lock (&idle_lock);
  g_queue_push_head (&idle, thread);
  g_mutex_unlock (&idle_lock);
}

void
acuity_parallel (int threads, int count, AcuityRangeFunc func, gpointer data)
{
  const int ranges = MAX (MIN (threads, count), 1);
  AcuityThread **helpers = g_newa0 (AcuityThread *, ranges);

#define START(range) ((int)((gint64)(range) * count / ranges))
  for (int i = 1; i < ranges; i++)
    helpers[i] = acuity_thread_start (func, START (i), START (i + 1), data);
  for (int i = 0; i < ranges; i++)
    if (helpers[i])
      acuity_thread_join (helpers[i]);
    else
      func (START (i), START (i + 1), data);
}
