#include "core/filters/align/align.h"

#include "core/error.h"
#include "core/filters/align/resample.h"
#include "core/filters/align/stages.h"

ACUITY_DEFINE_STAGES (AcuityAlignStages, align)

/* Nothing is read yet: a frame is studied on the chosen device, just before its first use. */
static GBytes *
measure (const AcuityTask *task, const AcuityJob *job, GError **error)
{
  AcuitySeries *series = acuity_series_new (task->inputs, task->n_inputs);

  return acuity_series_to_bytes (series);
}

static AcuitySeries *
series_of (const AcuityWork *work)
{
  return acuity_series_of_bytes (work->task->facts);
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  work->cost = acuity_series_cost (series_of (work));
  return TRUE;
}

static gboolean
align (AcuityWork *work, const AcuityJob *job, GError **error)
{
  AcuityTask *task = work->task;
  const AcuityAlignment *found
      = acuity_series_align (series_of (work), work->plan.backend, task->settings, job, error);
  const gsize bytes = task->n_inputs * sizeof *found;
  AcuityAlignment *copies = found ? g_memdup2 (found, bytes) : NULL;

  if (!found)
    return FALSE;
  acuity_task_report (task, g_bytes_new_take (copies, bytes));
  for (int i = 0; i < task->n_inputs; i++)
    {
      const GArray *matches = g_steal_pointer (&copies[i].matches);

      acuity_task_report (task,
                          matches ? g_bytes_new (matches->data, matches->len * sizeof (AcuityPair))
                                  : g_bytes_new (NULL, 0));
    }
  return TRUE;
}

const AcuityFilter acuity_align_filter = {
  .name = "align",
  .title = N_ ("Align Layers"),
  .label = N_ ("_Align Layers..."),
  .summary = N_ ("Align layers by their content"),
  .help
  = N_ ("Lines up the layers of a burst, a bracket or a focus series with one of them, on the "
        "GPU or the processor. A layer that does not match is named and left as it is."),
  .product = ACUITY_MAKES_MOVES,
  .second_step = &acuity_resample_filter,
  .params = acuity_align_params,
  .settings_size = sizeof (AcuityAlignSettings),
  .measure = measure,
  .work_size = sizeof (AcuityWork),
  .prepare = prepare,
  .compute = align,
};
