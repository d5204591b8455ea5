/* Running a filter: measuring, choosing the device, and falling back when that fails. */
#pragma once

#include "core/filter.h"

/* Does the task. If the GPU fails, the processor does it again, and the job gets a notice. A
 * missing GPU is an error for the device `cuda`, and not worth a notice otherwise. */
gboolean acuity_run (AcuityTask *task, AcuityJob *job, GError **error);

/* The same in two steps, for a filter with a plan whose area is asked for part by part. The first
 * measures, plans, and chooses the device for the task's whole area. The task must outlive it. */
AcuityWork *acuity_work_new (AcuityTask *task, const AcuityJob *job, GError **error);
/* Once the GPU has failed, later runs use the processor. */
gboolean acuity_work_run (AcuityWork *work, const AcuityRect *rects, int n_rects, AcuityJob *job,
                          GError **error);
void acuity_work_free (AcuityWork *work);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityWork, acuity_work_free)
