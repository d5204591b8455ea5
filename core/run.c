#include "core/run.h"

#include "core/error.h"
#include "core/parallel.h"

#include <fenv.h>

/* After the host's memory ran out, each try has an eighth of the last one's cap, down to this. */
#define LEAST_CAP ((gsize)1 << 20)

/* Whatever else runs on the caller's thread may have changed the rounding, or flush to zero. */
typedef fenv_t CallersMode;

static CallersMode
use_default_mode (void)
{
  fenv_t mode;

  fegetenv (&mode);
  acuity_use_default_arithmetic ();
  return mode;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CallersMode, fesetenv)

static AcuityDevice
device_of (const AcuityTask *task)
{
  return G_STRUCT_MEMBER (int, task->settings,
                          acuity_params_find (task->filter->params, "device")->offset);
}

static void
move_to (AcuityWork *work, const AcuityBackend *backend, const AcuityJob *job)
{
  work->plan.backend = backend;
  if (work->task->filter->plan)
    work->task->filter->plan (work, job);
}

static AcuityWork *
prepare (AcuityTask *task, const AcuityJob *job, GError **error)
{
  const AcuityFilter *filter = task->filter;
  g_autoptr (AcuityWork) work = NULL;

  if (filter->measure && !task->facts && !(task->facts = filter->measure (task, job, error)))
    return NULL;
  work = g_malloc0 (filter->work_size);
  work->task = task;
  work->formats = g_ptr_array_new_with_free_func ((GDestroyNotify)acuity_format_free);
  return filter->prepare (work, error) ? g_steal_pointer (&work) : NULL;
}

/* FALSE unless the failure is a lack of memory, of which there may be more now. */
static gboolean
economize (AcuityJob *job, const GError *failure)
{
  if (!g_error_matches (failure, ACUITY_ERROR, ACUITY_ERROR_MEMORY) || job->host_cap <= LEAST_CAP)
    return FALSE;
  job->host_cap = MAX (job->host_cap / 8, LEAST_CAP);
  acuity_memory_give_back ();
  return TRUE;
}

AcuityWork *
acuity_work_new (AcuityTask *task, const AcuityJob *job, GError **error)
{
  g_auto (CallersMode) mode = use_default_mode ();
  const AcuityBackend *gpu = acuity_cuda_backend ();
  g_autoptr (GError) failure = NULL;
  AcuityJob own = *job;
  AcuityWork *work;

  if (!job->backend && device_of (task) == ACUITY_DEVICE_CUDA)
    acuity_device_start (gpu);
  while (!(work = prepare (task, &own, &failure)) && economize (&own, failure))
    g_clear_error (&failure);
  if (!work)
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (job->backend)
    move_to (work, job->backend, job);
  else
    move_to (work, acuity_device_choose (device_of (task), gpu, work->cost, job), job);
  return work;
}

void
acuity_work_free (AcuityWork *work)
{
  if (work->task->filter->clear)
    work->task->filter->clear (work);
  g_ptr_array_unref (work->formats);
  g_free (work);
}

/* FALSE unless the failure is the GPU's, and the processor may stand in. */
static gboolean
fall_back (AcuityWork *work, AcuityJob *job, const GError *failure)
{
  const AcuityBackend *gpu = work->plan.backend;
  const gboolean was_asked_for = device_of (work->task) == ACUITY_DEVICE_CUDA;
  const gboolean is_missing = g_error_matches (failure, ACUITY_ERROR, ACUITY_ERROR_NO_GPU);

  if (is_missing ? was_asked_for && !job->gpu_is_optional && !job->notice
                 : !g_error_matches (failure, ACUITY_ERROR, ACUITY_ERROR_GPU))
    return FALSE;
  if (!job->notice && (!is_missing || was_asked_for))
    job->notice = g_strdup_printf (_ ("The processor did the work in place of the GPU. %s"),
                                   failure->message);
  move_to (work, acuity_cpu_backend (), job);
  if (!is_missing && gpu->stop)
    {
      acuity_device_settle ();
      acuity_memory_give_back ();
      gpu->stop ();
    }
  return TRUE;
}

gboolean
acuity_work_run (AcuityWork *work, const AcuityRect *rects, int n_rects, AcuityJob *job,
                 GError **error)
{
  g_auto (CallersMode) mode = use_default_mode ();
  const AcuityFilter *filter = work->task->filter;
  g_autoptr (GError) failure = NULL;
  AcuityJob own = *job;

  for (;; g_clear_error (&failure))
    {
      job->used = work->plan.backend;
      if (filter->compute ? filter->compute (work, &own, &failure)
                          : acuity_tiler_run (&work->plan, work->task->sink.surface, rects, n_rects,
                                              &own, &failure))
        return !filter->finish || filter->finish (work, &own, error);
      if (!fall_back (work, job, failure) && !economize (&own, failure))
        break;
    }
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
acuity_run (AcuityTask *task, AcuityJob *job, GError **error)
{
  g_autoptr (AcuityWork) work = acuity_work_new (task, job, error);

  return work && acuity_work_run (work, &task->area, 1, job, error);
}
