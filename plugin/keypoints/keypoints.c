/* plug-in-acuity-keypoints */
#include "core/draft.h"
#include "core/error.h"
#include "core/filters/keypoints/export.h"
#include "core/lane.h"
#include "plugin/keypoints/show.h"
#include "plugin/procedure.h"
#include "plugin/progress.h"
#include "ui/keypoints/dialog.h"

/* All that a run makes. Nothing is in the image until all of it exists. */
typedef struct
{
  AcuityKeypoints *keypoints;
  AcuityPatch *patches;
  GimpItem *overlay;
  GimpImage *sheet;
} Results;

static gboolean
compute (const AcuitySubject *subject, const AcuitySiftSettings *settings,
         const AcuitySiftOutputs *outputs, AcuityJob *job, Results *results, GError **error)
{
  AcuitySiftTarget target = subject->target;

  target.points_only = outputs->export_file == NULL;

  results->keypoints = acuity_sift_find (&target, settings, job, error);
  acuity_lanes_trim ();
  if (!results->keypoints
      || !acuity_keypoints_check_count (results->keypoints->count, outputs, error))
    return FALSE;

  if (outputs->patches_file || outputs->patch_sheet)
    {
      gimp_progress_set_text (_ ("Cutting patches"));
      results->patches = acuity_sift_cut_patches (results->keypoints, outputs->patch_magnification,
                                                  target.source, target.format, job, error);
      if (!results->patches)
        return FALSE;
    }
  if (outputs->overlay != ACUITY_OVERLAY_NONE && results->keypoints->count > 0)
    {
      gimp_progress_set_text (_ ("Drawing keypoints"));
      results->overlay
          = acuity_keypoints_overlay_new (subject, results->keypoints, outputs->overlay, job);
    }
  return TRUE;
}

/* Neither file takes its place until both are whole. */
static gboolean
write_files (const AcuitySubject *subject, const AcuitySiftOutputs *outputs, const Results *results,
             GError **error)
{
  g_auto (AcuityDraft) points = { NULL };
  g_auto (AcuityDraft) patches = { NULL };

  if ((outputs->export_file && !acuity_draft_open (&points, outputs->export_file, error))
      || (outputs->patches_file && !acuity_draft_open (&patches, outputs->patches_file, error)))
    return FALSE;
  if (points.stream)
    acuity_export_keypoints (points.stream, outputs->export_format, results->keypoints,
                             subject->place, gimp_image_get_width (subject->image),
                             gimp_image_get_height (subject->image));
  if (patches.stream)
    acuity_export_patches (patches.stream, results->patches, results->keypoints->count);
  return acuity_draft_close (&points, error) && acuity_draft_close (&patches, error)
         && acuity_draft_publish (&points, error) && acuity_draft_publish (&patches, error);
}

static void
commit (const AcuitySubject *subject, const AcuitySiftOutputs *outputs, Results *results)
{
  if (results->overlay)
    acuity_keypoints_overlay_insert (subject, results->overlay);
  if (results->keypoints->count == 0)
    acuity_tell (acuity_sift_explain_nothing (&subject->target));
  else if (outputs->patch_sheet)
    results->sheet = acuity_patch_sheet_new (results->patches, results->keypoints->count);
}

static gboolean
find_keypoints (const AcuitySubject *subject, GimpProcedureConfig *config, Results *results,
                GError **error)
{
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (acuity_thread_count ());
  g_auto (AcuitySiftOutputs) outputs;
  AcuitySiftSettings settings;
  gboolean ok;

  acuity_params_read (acuity_sift_params, G_OBJECT (config), &settings);
  acuity_sift_outputs_read (G_OBJECT (config), &outputs);
  if (!acuity_sift_outputs_check (&outputs, &settings, error))
    return FALSE;

  acuity_progress_start (&job, _ ("Finding keypoints"));
  ok = compute (subject, &settings, &outputs, &job, results, error);
  acuity_progress_end (&job);

  ok = ok && write_files (subject, &outputs, results, error);
  if (ok)
    commit (subject, &outputs, results);
  else if (results->overlay)
    gimp_item_delete (results->overlay);
  return ok;
}

static gboolean
prepare (AcuitySubject *subject, const AcuityCall *call, GError **error)
{
  if (!call->drawables || !call->drawables[0] || call->drawables[1])
    return acuity_refuse (error, _ ("Select exactly one layer."));
  if (!acuity_subject_init (subject, call->drawables[0], error))
    return FALSE;
  return call->run_mode != GIMP_RUN_INTERACTIVE
         || acuity_keypoints_dialog_run (call->config, subject->drawable, &subject->target,
                                         acuity_thread_count ())
         || acuity_cancel (error);
}

static gboolean
run (const AcuityWork *work, const AcuityCall *call, GError **error)
{
  g_auto (AcuitySubject) subject = { NULL };
  Results results = { NULL };
  gboolean ok
      = prepare (&subject, call, error) && find_keypoints (&subject, call->config, &results, error);

  if (ok)
    {
      g_value_set_int (gimp_value_array_index (call->results, 1), results.keypoints->count);
      g_value_set_object (gimp_value_array_index (call->results, 2), results.sheet);
    }
  if (results.sheet && call->run_mode != GIMP_RUN_NONINTERACTIVE)
    gimp_display_new (results.sheet);
  g_clear_pointer (&results.keypoints, acuity_keypoints_free);
  acuity_host_release (results.patches);
  return ok;
}

GimpProcedure *
acuity_keypoints_procedure (GimpPlugIn *plug_in, const char *name)
{
  static const AcuityWork work
      = { acuity_sift_params, run, acuity_sift_output_params, .takes_one_drawable = TRUE };
  GimpProcedure *procedure = acuity_procedure_new (
      plug_in, name, &work, _ ("_Keypoints..."), _ ("Find, draw and export SIFT keypoints"),
      _ ("Finds the scale-invariant features of a layer or its selection, on the GPU or the "
         "processor. Draws them on a layer or as a path, and exports them with their descriptors "
         "and patches."));

  gimp_procedure_add_int_return_value (procedure, "count", _ ("Count"),
                                       _ ("How many points there are"), 0, G_MAXINT, 0,
                                       G_PARAM_READWRITE);
  gimp_procedure_add_image_return_value (procedure, "sheet", _ ("Sheet"),
                                         _ ("The contact sheet of the patches, if one was made"),
                                         TRUE, G_PARAM_READWRITE);
  return procedure;
}
