#include "core/filters/stitch/crew.h"

#include "core/error.h"
#include "core/parallel.h"

typedef struct
{
  const AcuityJob *job;
  int count;
  AcuityChoreFunc chore;
  gpointer data;
  int next;
  GError *error;
} Crew;

static void
work (int worker, int unused, gpointer data)
{
  Crew *crew = data;

  for (int index; (index = g_atomic_int_add (&crew->next, 1)) < crew->count
                  && !g_atomic_pointer_get (&crew->error);)
    {
      GError *error = NULL;

      if (worker == 0)
        acuity_job_report (crew->job, (double)index / crew->count);
      if (g_cancellable_is_cancelled (crew->job->cancellable))
        acuity_cancel (&error);
      else
        crew->chore (index, crew->data, &error);
      if (error && !g_atomic_pointer_compare_and_exchange (&crew->error, NULL, error))
        g_error_free (error);
    }
}

gboolean
acuity_crew_run (const AcuityJob *job, int count, AcuityChoreFunc chore, gpointer data,
                 GError **error)
{
  const int workers = CLAMP (count, 1, job->threads);
  Crew crew = { job, count, chore, data };

  acuity_parallel (workers, workers, work, &crew);
  if (crew.error)
    g_propagate_error (error, crew.error);
  return crew.error == NULL;
}
