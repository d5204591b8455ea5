#include "ui/view.h"

#include "core/error.h"

/* The most that the main loop reads before it looks after the window again. */
#define SLICE_PIXELS (1 << 18)

/* ---- Reading: only the main loop may talk to GIMP ---- */

typedef struct
{
  const AcuityRelay *relay;
  AcuityRect left;
  AcuityPixels pixels;
  GAsyncQueue *finished;
} Reading;

static gboolean
read_slice (gpointer data)
{
  Reading *reading = data;
  const AcuitySurface *source = reading->relay->source;
  g_autoptr (GAsyncQueue) finished = g_async_queue_ref (reading->finished);
  AcuityRect slice = reading->left;

  if (slice.height == 0 || g_cancellable_is_cancelled (reading->relay->cancellable))
    {
      g_async_queue_push (finished, reading);
      return G_SOURCE_REMOVE;
    }
  slice.height = CLAMP (SLICE_PIXELS / slice.width, 1, slice.height);
  source->read (slice, reading->pixels, source->data);
  reading->left.y += slice.height;
  reading->left.height -= slice.height;
  reading->pixels.data += slice.height * reading->pixels.stride;
  return G_SOURCE_CONTINUE;
}

static void
read_through_main_loop (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  g_autoptr (GAsyncQueue) finished = g_async_queue_new ();
  Reading reading = { data, rect, pixels, finished };

  g_idle_add (read_slice, &reading);
  g_async_queue_pop (finished);
}

const AcuitySurface *
acuity_relay_init (AcuityRelay *relay, const AcuitySurface *source, GCancellable *cancellable)
{
  if (!source || source->any_thread)
    return source;
  *relay = (AcuityRelay){ *source, source, cancellable };
  relay->surface.read = read_through_main_loop;
  relay->surface.data = relay;
  relay->surface.any_thread = TRUE;
  return &relay->surface;
}

/* ---- Tasks ---- */

void
acuity_snapshot_init (AcuitySnapshot *snapshot, const AcuityView *view, GBytes *facts)
{
  *snapshot = (AcuitySnapshot){
    { view->filter, acuity_settings_new (view->filter, G_OBJECT (view->config)),
      .facts = facts ? g_bytes_ref (facts) : NULL },
    view->threads,
  };
  snapshot->inputs = view->open_inputs (view, &snapshot->error);
  if (!snapshot->inputs)
    return;
  snapshot->task.inputs = (gconstpointer)snapshot->inputs->data;
  snapshot->task.n_inputs = (int)snapshot->inputs->len;
}

void
acuity_snapshot_clear (AcuitySnapshot *snapshot)
{
  acuity_task_clear (&snapshot->task);
  acuity_settings_free (snapshot->task.filter, (gpointer)snapshot->task.settings);
  g_clear_pointer (&snapshot->inputs, g_array_unref);
  g_clear_error (&snapshot->error);
  g_free (snapshot->status);
}

GBytes *
acuity_view_measure (const AcuityView *view, GError **error)
{
  const AcuityJob job = ACUITY_JOB_INIT (view->threads);
  AcuitySnapshot snapshot;
  GBytes *facts = NULL;

  acuity_snapshot_init (&snapshot, view, NULL);
  if (snapshot.error)
    g_propagate_error (error, g_steal_pointer (&snapshot.error));
  else
    facts = view->filter->measure (&snapshot.task, &job, error);
  acuity_snapshot_clear (&snapshot);
  return facts;
}

static gboolean
run_task (AcuitySnapshot *snapshot, AcuityTask *task, AcuityJob *job, GError **error)
{
  g_autoptr (AcuityWork) work = acuity_work_new (task, job, error);
  g_autofree char *device = NULL;

  /* What was measured after a cancel was not read. */
  if (task->facts && !snapshot->task.facts && !g_cancellable_is_cancelled (job->cancellable))
    snapshot->task.facts = g_bytes_ref (task->facts);
  if (!work || !acuity_work_run (work, &task->area, 1, job, error)
      || !(device = job->used->describe (error)))
    return FALSE;
  if (g_cancellable_is_cancelled (job->cancellable))
    return acuity_cancel (error);

  g_free (snapshot->status);
  snapshot->status = job->notice ? g_strdup (job->notice)
                                 : g_strdup_printf (_ ("Preview computed on: %s"), device);
  snapshot->margin = MAX (work->plan.margins.left, work->plan.margins.top);
  g_clear_pointer (&snapshot->task.reports, g_ptr_array_unref);
  snapshot->task.reports = g_steal_pointer (&task->reports);
  return TRUE;
}

gboolean
acuity_snapshot_run (AcuitySnapshot *snapshot, GCancellable *cancellable, GError **error)
{
  g_auto (AcuityTask) task = snapshot->task;
  g_autofree AcuityLayer *layers = g_memdup2 (task.inputs, task.n_inputs * sizeof *layers);
  g_autofree AcuityRelay *relays = g_new (AcuityRelay, task.n_inputs);
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (snapshot->threads);

  task.inputs = layers;
  task.facts = task.facts ? g_bytes_ref (task.facts) : NULL;
  task.reports = NULL;
  job.cancellable = cancellable;
  job.progress = snapshot->progress;
  job.progress_data = snapshot->progress_data;
  for (int i = 0; i < task.n_inputs; i++)
    layers[i].surface = acuity_relay_init (&relays[i], layers[i].surface, cancellable);
  if (!snapshot->error)
    return run_task (snapshot, &task, &job, error);
  g_propagate_error (error, g_error_copy (snapshot->error));
  return FALSE;
}
