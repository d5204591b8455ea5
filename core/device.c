#include "core/device.h"

#include "core/cpu/cpu.h"
#include "core/error.h"
#include "core/lane.h"

/* Loading the driver, creating a context and destroying it again. */
#define GPU_START_SECONDS 0.6

const AcuityChoice acuity_device_choices[] = {
  { "auto", N_ ("Automatic") },
  { "cpu", N_ ("Processor") },
  { "cuda", N_ ("NVIDIA GPU") },
  { NULL },
};

const AcuityBackend *
acuity_device_choose (AcuityDevice device, const AcuityBackend *gpu, double cpu_seconds,
                      double gpu_seconds)
{
  /* What a running GPU would have saved this process. Previews and live filters do many small jobs,
   * none of which pays for the start alone. */
  static double seconds_lost;
  static GMutex lock;
  AcuityBackendState state;

  if (device == ACUITY_DEVICE_CUDA)
    return gpu;
  if (device == ACUITY_DEVICE_CPU || cpu_seconds <= gpu_seconds)
    return acuity_cpu_backend ();

  G_MUTEX_AUTO_LOCK (&lock, locker);
  seconds_lost += cpu_seconds - gpu_seconds;
  state = gpu->get_state ();
  if (state == ACUITY_BACKEND_READY
      || (state == ACUITY_BACKEND_COLD && seconds_lost > GPU_START_SECONDS))
    return gpu;
  return acuity_cpu_backend ();
}

static gpointer
start (gpointer gpu)
{
  acuity_lane_release (acuity_lane_acquire (gpu));
  return NULL;
}

GThread *
acuity_device_start_early (AcuityDevice device, const AcuityBackend *gpu)
{
  return device == ACUITY_DEVICE_CUDA ? g_thread_new ("acuity-start", start, (gpointer)gpu) : NULL;
}

gboolean
acuity_device_run (AcuityDevice device, const AcuityBackend *backend, AcuityAttemptFunc attempt,
                   gpointer data, AcuityJob *job, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean missing;

  job->used = backend;
  if (attempt (backend, data, &failure))
    return TRUE;

  missing = g_error_matches (failure, ACUITY_ERROR, ACUITY_ERROR_NO_GPU);
  if (missing ? device == ACUITY_DEVICE_CUDA && !job->gpu_is_optional && !job->notice
              : !g_error_matches (failure, ACUITY_ERROR, ACUITY_ERROR_GPU))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (!job->notice && (!missing || device == ACUITY_DEVICE_CUDA))
    job->notice = g_strdup_printf (_ ("The processor did the work in place of the GPU. %s"),
                                   failure->message);

  acuity_lanes_trim ();
  job->used = acuity_cpu_backend ();
  return attempt (job->used, data, error);
}
