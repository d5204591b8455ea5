#include "plugin/gegl/operations.h"
#include "plugin/shared/buffer.h"

#include <stdlib.h>

#define MEMORY_SECONDS 4
/* The context takes some hundred MB of the card, and about half a second to make again. */
#define CARD_SECONDS 300

static GMutex lock;
static int running;
static int idle_seconds;
static gboolean is_ticking;

/* A card that has failed is stopped early, so that it can be tried again. */
static gboolean
tick (gpointer unused)
{
  const AcuityBackend *gpu = acuity_cuda_backend ();
  G_MUTEX_AUTO_LOCK (&lock, locker);

  idle_seconds = running > 0 ? 0 : idle_seconds + 1;
  if (idle_seconds == MEMORY_SECONDS || idle_seconds == CARD_SECONDS)
    {
      acuity_memory_give_back ();
      if (idle_seconds == CARD_SECONDS || gpu->get_state () == ACUITY_BACKEND_ABSENT)
        gpu->stop ();
    }
  is_ticking = idle_seconds < MEMORY_SECONDS
               || (idle_seconds < CARD_SECONDS && gpu->get_state () == ACUITY_BACKEND_READY);
  return is_ticking;
}

/* No thread of ours may be at work when GEGL and the driver go. */
static void
shut_down (void)
{
  acuity_guests_dismiss ();
  acuity_device_settle ();
}

static gpointer
await_the_end (gpointer unused)
{
  if (g_application_get_default ())
    g_signal_connect (g_application_get_default (), "shutdown", shut_down, NULL);
  else
    atexit (acuity_device_settle);
  return NULL;
}

AcuityJob
acuity_upkeep_begin (void)
{
  static GOnce once = G_ONCE_INIT;
  AcuityJob job = ACUITY_JOB_INIT (acuity_thread_count ());
  G_MUTEX_AUTO_LOCK (&lock, locker);

  g_once (&once, await_the_end, NULL);
  running++;
  if (!is_ticking)
    g_timeout_add_seconds (1, tick, NULL);
  is_ticking = TRUE;
  job.more_follow = TRUE;
  return job;
}

void
acuity_upkeep_end (void)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);

  running--;
  idle_seconds = 0;
}
