/* One run of a filter: what it may use, and what it tells its caller. */
#pragma once

#include "core/backend.h"

#include <gio/gio.h>

typedef struct
{
  int threads;
  /* The most for tiles and scratch, if the budget has room. One tile is worked on regardless. */
  gsize host_cap, card_cap;
  int tile_width, tile_height; /* 0 leaves the size to the filter. */

  gboolean gpu_is_optional; /* Even for the device `cuda`, a missing GPU is only a notice. */
  gboolean more_follow;     /* In this process, so a GPU that starts too late for it is of use. */
  const AcuityBackend *backend; /* If not NULL, in place of the settings' device. */

  GCancellable *cancellable;
  /* Called on the thread that started the job. */
  void (*progress) (double fraction, gpointer data);
  gpointer progress_data;

  const AcuityBackend *used; /* Set by the run. */
  char *notice;              /* Set by the run: something to tell the user once, or NULL. */
} AcuityJob;

#define ACUITY_JOB_INIT(n_threads)                                                                 \
  { .threads = (n_threads), .host_cap = (gsize)512 << 20, .card_cap = (gsize)384 << 20 }

static inline void
acuity_job_report (const AcuityJob *job, double fraction)
{
  if (job->progress)
    job->progress (fraction, job->progress_data);
}

/* A stretch of a job's progress. Its numbers may change between runs. */
typedef struct
{
  const AcuityJob *whole;
  double start, share;
} AcuityStretch;

static inline void
acuity_stretch_report (double fraction, gpointer data)
{
  const AcuityStretch *stretch = data;

  acuity_job_report (stretch->whole, stretch->start + stretch->share * fraction);
}

/* A copy of the whole job, whose progress from 0 to 1 covers the stretch. */
static inline AcuityJob
acuity_job_for_stretch (AcuityStretch *stretch)
{
  AcuityJob job = *stretch->whole;

  job.progress = acuity_stretch_report;
  job.progress_data = stretch;
  return job;
}

static inline void
acuity_job_clear (AcuityJob *job)
{
  g_clear_pointer (&job->notice, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityJob, acuity_job_clear)
