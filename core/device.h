/* Which back end runs a filter, and what happens when the GPU fails. */
#pragma once

#include "core/job.h"
#include "core/params.h"

/* Saved in XCF files: only append. */
typedef enum
{
  ACUITY_DEVICE_AUTO,
  ACUITY_DEVICE_CPU,
  ACUITY_DEVICE_CUDA,
} AcuityDevice;

extern const AcuityChoice acuity_device_choices[];

/* The `device` row of a filter's parameter table. */
#define ACUITY_PARAM_DEVICE(Settings)                                                              \
  { "device",                                                                                      \
    N_ ("De_vice"),                                                                                \
    N_ ("Where to compute; automatic takes the device that finishes first"),                       \
    ACUITY_PARAM_CHOICE,                                                                           \
    .offset = offsetof (Settings, device),                                                         \
    .choices = acuity_device_choices }

/* Resolves `device`, given the time that the work would take on each, start-up aside. */
const AcuityBackend *acuity_device_choose (AcuityDevice device, const AcuityBackend *gpu,
                                           double cpu_seconds, double gpu_seconds);

/* Starts the GPU on another thread, where `device` is sure to need it. Returns NULL or that thread,
 * which must be joined before the process ends. */
GThread *acuity_device_start_early (AcuityDevice device, const AcuityBackend *gpu);

/* Does the whole of a filter's work. It must leave its input as it was. */
typedef gboolean (*AcuityAttemptFunc) (const AcuityBackend *backend, gpointer data, GError **error);

/* Runs `attempt` on `backend`, and again on the CPU if a GPU fails, which sets the job's notice.
 * A missing GPU is an error for ACUITY_DEVICE_CUDA, and not worth a notice otherwise. */
gboolean acuity_device_run (AcuityDevice device, const AcuityBackend *backend,
                            AcuityAttemptFunc attempt, gpointer data, AcuityJob *job,
                            GError **error);
