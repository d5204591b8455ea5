/* plug-in-acuity-align */
#include "core/error.h"
#include "plugin/align/marks.h"
#include "plugin/align/move.h"
#include "plugin/align/unaligned.h"
#include "plugin/procedure.h"
#include "plugin/progress.h"
#include "plugin/shown.h"
#include "ui/align/dialog.h"

typedef struct
{
  const AcuityCall *call;
  AcuityRoster roster;
  AcuityAlignSettings settings;
  gboolean has_matched; /* So the session knows the layers' points. */
  GPtrArray *reports;
  const AcuityAlignment *alignments;
  AcuityJob job;
} Task;

static const AcuityAlignment *
match (gpointer data, int reference, AcuityJob *job, GError **error)
{
  Task *task = data;
  g_autofree GimpDrawable **frames = g_new (GimpDrawable *, task->roster.count);
  AcuityOrder order = { &acuity_align_filter, &task->settings, frames, task->roster.count,
                        .keeps_facts = task->has_matched };

  for (int i = 0; i < task->roster.count; i++)
    frames[i] = acuity_shown_get (task->call->shown, GIMP_DRAWABLE (task->roster.layers[i]), FALSE);
  acuity_params_read (acuity_align_params, G_OBJECT (task->call->config), &task->settings);
  task->settings.reference = reference;
  /* Only the dialog shows what a local warp would be. */
  if (!task->settings.apply && task->call->run_mode != GIMP_RUN_INTERACTIVE)
    task->settings.local = ACUITY_LOCAL_OFF;
  task->has_matched = TRUE;
  g_clear_pointer (&task->reports, g_ptr_array_unref);
  task->reports = acuity_session_run (task->call->session, &order, NULL, job, error);
  return task->alignments = task->reports ? acuity_alignments_of (task->reports) : NULL;
}

static gboolean
prepare (Task *task, GError **error)
{
  const AcuityCall *call = task->call;
  gboolean is_scripted = call->run_mode == GIMP_RUN_NONINTERACTIVE;
  g_autoptr (GimpLayer) reference = NULL;
  int index;

  g_object_get (call->config, "reference", &reference, NULL);
  /* A reference from saved settings counts only if it is selected again. */
  if (!acuity_roster_init (&task->roster, call->image, call->drawables,
                           is_scripted ? reference : NULL, error))
    return FALSE;
  index = acuity_roster_find (&task->roster, reference);
  if (index < 0)
    index = task->roster.count - 1;

  if (call->run_mode == GIMP_RUN_INTERACTIVE
      && !acuity_align_dialog_run (call->config, task->roster.layers, match, task, &index,
                                   &task->job))
    return acuity_cancel (error);
  acuity_params_read (acuity_align_params, G_OBJECT (call->config), &task->settings);
  task->settings.reference = index;
  return TRUE;
}

static gboolean
check_locks (const Task *task, GError **error)
{
  for (int i = 0; task->settings.apply && i < task->roster.count; i++)
    {
      GimpItem *lock
          = i == task->settings.reference ? NULL : acuity_find_move_lock (task->roster.layers[i]);
      g_autofree char *name = lock ? gimp_item_get_name (lock) : NULL;

      if (lock)
        return acuity_refuse (error, _ ("The pixels or the position of \"%s\" are locked."), name);
    }
  return TRUE;
}

/* A line for each layer that was left alone. FALSE where that is all of them. */
static gboolean
list_failures (const Task *task, GString *lines, GError **error)
{
  g_autofree char *reference
      = gimp_item_get_name (GIMP_ITEM (task->roster.layers[task->settings.reference]));
  int failures = 0;

  for (int i = 0; i < task->roster.count; i++)
    if (task->alignments[i].verdict != ACUITY_VERDICT_ALIGNED)
      {
        g_autofree char *name = gimp_item_get_name (GIMP_ITEM (task->roster.layers[i]));

        g_string_append (lines, failures++ ? "\n" : "");
        g_string_append_printf (lines, _ ("\"%s\" was left as it is. %s"), name,
                                acuity_verdict_explain (task->alignments[i].verdict));
      }
  if (failures < task->roster.count - 1)
    return TRUE;
  if (task->alignments[task->settings.reference].inliers < ACUITY_FEWEST_INLIERS)
    return acuity_refuse (
        error, _ ("No layer could be aligned: the reference, \"%s\", has too little detail."),
        reference);
  return acuity_refuse (error, _ ("No layer could be aligned with \"%s\". %s"), reference,
                        lines->str);
}

static void
list_baked (const AcuityMove *move, GString *lines)
{
  for (guint i = 0; move->baked && i < move->baked->len; i++)
    {
      g_autofree char *name = gimp_item_get_name (move->baked->pdata[i]);

      g_string_append (lines, lines->len > 0 ? "\n" : "");
      g_string_append_printf (
          lines, _ ("The live filters of \"%s\" were merged, since their selection cannot move."),
          name);
    }
}

static void
commit (const Task *task, AcuityMove *move, GimpLayer *marks)
{
  GimpImage *image = task->roster.image;

  gimp_image_undo_group_start (image);
  if (task->settings.apply)
    acuity_move_commit (move);
  for (int i = 0; task->settings.apply && i < task->roster.count; i++)
    acuity_layer_set_unaligned (task->roster.layers[i],
                                task->alignments[i].verdict != ACUITY_VERDICT_ALIGNED);
  if (marks)
    acuity_insert_overlay (image, marks);
  gimp_image_undo_group_end (image);
}

static gboolean
align (Task *task, GError **error)
{
  const AcuityRoster *roster = &task->roster;
  g_autoptr (GString) notes = g_string_new (NULL);
  g_auto (AcuityMove) move = { task->call->session, roster, task->call->shown,
                               .canvas = { 0, 0, gimp_image_get_width (roster->image),
                                           gimp_image_get_height (roster->image) } };
  GimpLayer *marks = NULL;
  gboolean ok;

  acuity_progress_start (&task->job, _ ("Matching layers"));
  ok = match (task, task->settings.reference, &task->job, error)
       && list_failures (task, notes, error);
  if (ok && task->settings.apply)
    {
      gimp_progress_set_text (_ ("Transforming layers"));
      ok = acuity_move_prepare (&move, task->alignments, &task->settings, &task->job, error);
    }
  if (ok && task->settings.show_matches)
    marks = acuity_marks_layer_new (roster, task->reports, move.canvas);
  acuity_progress_end (&task->job);

  if (ok && (task->settings.apply || marks))
    commit (task, &move, marks);
  list_baked (&move, notes);
  if (ok && notes->len > 0)
    acuity_tell (notes->str);
  return ok;
}

static void
set_results (const Task *task, GimpDrawable **drawables, GimpValueArray *values)
{
  gsize count = gimp_core_object_array_get_length ((GObject **)drawables);
  AcuityMatrix *matrices = g_new (AcuityMatrix, count);
  gint32 *inliers = g_new (gint32, count);

  for (gsize i = 0; i < count; i++)
    {
      const AcuityAlignment *own
          = &task->alignments[acuity_roster_find (&task->roster, drawables[i])];

      matrices[i] = own->matrix;
      inliers[i] = own->inliers;
    }
  gimp_value_take_double_array (gimp_value_array_index (values, 1), (double *)matrices, 9 * count);
  gimp_value_take_int32_array (gimp_value_array_index (values, 2), inliers, count);
}

static gboolean
run (const AcuityCall *call, GError **error)
{
  Task task = { call, .job = ACUITY_JOB_INIT (acuity_thread_count ()) };
  gboolean ok = prepare (&task, error) && check_locks (&task, error) && align (&task, error);

  if (ok)
    set_results (&task, call->drawables, call->results);
  g_clear_pointer (&task.reports, g_ptr_array_unref);
  acuity_roster_clear (&task.roster);
  acuity_job_clear (&task.job);
  return ok;
}

static void
declare (GimpProcedure *procedure, const AcuityFilter *filter)
{
  gimp_procedure_add_double_array_return_value (procedure, "matrices", _ ("Matrices"),
                                                _ ("Nine values for each drawable, row by row: "
                                                   "from its image coordinates to the reference's"),
                                                G_PARAM_READWRITE);
  gimp_procedure_add_int32_array_return_value (
      procedure, "inliers", _ ("Inliers"),
      _ ("For each drawable, how many matches agree with its matrix; 0 if it was not aligned"),
      G_PARAM_READWRITE);
}

const AcuityFront acuity_align_front = { &acuity_align_filter, run, declare };
