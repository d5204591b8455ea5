#include "plugin/stitch/parts.h"

#include "core/error.h"
#include "plugin/stack/retouch.h"

static gboolean
compute_last (const AcuityCall *call, const AcuityOrder *whole, int frame, GArray *results,
              AcuityJob *job, GError **error)
{
  AcuityStitchSettings settings = *(const AcuityStitchSettings *)whole->settings;
  const AcuityOrder order
      = { whole->filter, &settings, whole->inputs + frame, 1, .keeps_facts = TRUE };

  settings.own_frame = frame + 1;
  for (guint i = results->len - 2; i < results->len; i++)
    {
      g_autoptr (GPtrArray) reports = acuity_session_run (
          call->session, &order, &g_array_index (results, AcuityResult, i), job, error);

      if (!reports)
        return FALSE;
      settings.is_mask = TRUE;
    }
  return TRUE;
}

GArray *
acuity_parts_compute (const AcuityCall *call, const AcuityOrder *whole, const GPtrArray *reports,
                      AcuityJob *job, GError **error)
{
  g_autoptr (GArray) results = acuity_retouch_list_new ();

  for (int i = 0; i < whole->n_inputs; i++)
    {
      const AcuityRect place = acuity_placements_of (reports)[i].place;
      AcuityStretch stretch = { job, (double)i / whole->n_inputs, 1.0 / whole->n_inputs };
      g_auto (AcuityJob) part = acuity_job_for_stretch (&stretch);
      g_autofree char *name = acuity_result_name (whole->inputs[i], _ ("Panorama"));

      part.notice = NULL;
      if (place.width == 0 || place.height == 0)
        continue;
      acuity_retouch_add (results, call->image, name, place);
      if (!compute_last (call, whole, i, results, &part, error))
        return NULL;
    }
  g_array_set_clear_func (results, NULL);
  return g_steal_pointer (&results);
}
