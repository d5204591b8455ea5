#include "core/device.h"

#include "core/error.h"
#include "core/lane.h"
#include "core/parallel.h"

/* Loading the driver, creating a context and destroying it again. */
#define START_SECONDS 0.6
/* A process that goes on starts the card once it has lost this much without. */
#define NOTICEABLE_SECONDS 0.03
#define VISIT_SECONDS 5e-4
/* Pixels pass through pinned memory, at this rate for each of up to so many cores. */
#define COPY_BYTES_A_SECOND 1.5e9
#define MOST_COPYING_CORES 8
/* Other programs may have held either device back when it was measured. */
#define STALE_SECONDS 60

const AcuityChoice acuity_device_choices[] = {
  { "auto", N_ ("Automatic") },
  { "cpu", N_ ("Processor") },
  { "cuda", N_ ("NVIDIA GPU") },
  { NULL },
};

/* ---- Starting ---- */

static GMutex start_lock;
static AcuityThread *starter;
static int is_starting;

static void
start (int first, int end, gpointer gpu)
{
  acuity_lane_release (acuity_lane_acquire (gpu));
  g_atomic_int_set (&is_starting, FALSE);
}

void
acuity_device_start (const AcuityBackend *gpu)
{
  G_MUTEX_AUTO_LOCK (&start_lock, locker);

  if (gpu->get_state () != ACUITY_BACKEND_COLD || g_atomic_int_get (&is_starting))
    return;
  g_clear_pointer (&starter, acuity_thread_join);
  g_atomic_int_set (&is_starting, TRUE);
  starter = acuity_thread_start (start, 0, 1, (gpointer)gpu);
  if (!starter)
    g_atomic_int_set (&is_starting, FALSE);
}

void
acuity_device_settle (void)
{
  G_MUTEX_AUTO_LOCK (&start_lock, locker);

  g_clear_pointer (&starter, acuity_thread_join);
}

/* ---- Choosing ---- */

typedef struct
{
  const AcuityBackend *backend;
  int threads;
  gint64 time;
  AcuitySpeed speed;
} Reading;

static AcuitySpeed
speed_of (const AcuityBackend *backend, int threads, Reading *last)
{
  const gint64 now = g_get_monotonic_time ();

  if (last->backend != backend || last->threads != threads
      || now - last->time > STALE_SECONDS * G_TIME_SPAN_SECOND)
    {
      g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);

      lane->threads = threads;
      *last = (Reading){ backend, threads, now, backend->measure (lane) };
      if (!acuity_lane_ok (lane))
        *last = (Reading){ .speed = { 1e-9, 1 } };
    }
  return last->speed;
}

/* The card's copies and its kernels overlap. */
double
acuity_card_saving (AcuityCost cost, double cores, AcuitySpeed card)
{
  double copy_rate = COPY_BYTES_A_SECOND * MIN (cores, MOST_COPYING_CORES);
  double copies = cost.bus_bytes / card.bus + cost.bus_bytes / copy_rate;

  return cost.core_seconds / cores - MAX (cost.card_seconds / card.arithmetic, copies)
         - VISIT_SECONDS;
}

/* A card has no speed until it runs. A job waits for it if even a modest one would pay. */
static gboolean
is_worth_the_wait (const AcuityBackend *gpu, AcuityCost cost, const AcuityJob *job)
{
  static const AcuitySpeed modest = { 1.0 / 6, 6e9 };
  static const AcuitySpeed best = { 1, 25e9 };
  static double seconds_lost;

  if (acuity_card_saving (cost, job->threads, modest) > START_SECONDS)
    return TRUE;
  seconds_lost
      += MAX (acuity_card_saving (cost, job->threads, job->more_follow ? best : modest), 0);
  if (seconds_lost > (job->more_follow ? NOTICEABLE_SECONDS : START_SECONDS))
    {
      seconds_lost = 0;
      acuity_device_start (gpu);
    }
  return FALSE;
}

const AcuityBackend *
acuity_device_choose (AcuityDevice device, const AcuityBackend *gpu, AcuityCost cost,
                      const AcuityJob *job)
{
  static GMutex lock;
  static Reading readings[2];
  const AcuityBackend *cpu = acuity_cpu_backend ();

  if (device != ACUITY_DEVICE_AUTO)
    return device == ACUITY_DEVICE_CUDA ? gpu : cpu;

  G_MUTEX_AUTO_LOCK (&lock, locker);
  if (gpu->get_state () == ACUITY_BACKEND_COLD && is_worth_the_wait (gpu, cost, job))
    acuity_lane_release (acuity_lane_acquire (gpu));
  if (gpu->get_state () != ACUITY_BACKEND_READY)
    return cpu;
  return acuity_card_saving (cost, speed_of (cpu, job->threads, &readings[0]).arithmetic,
                             speed_of (gpu, 1, &readings[1]))
                 > 0
             ? gpu
             : cpu;
}
