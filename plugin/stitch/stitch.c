/* plug-in-acuity-stitch */
#include "core/error.h"
#include "plugin/align/roster.h"
#include "plugin/progress.h"
#include "plugin/stack/retouch.h"
#include "plugin/stitch/hint.h"
#include "plugin/stitch/parts.h"
#include "ui/stitch/dialog.h"

typedef struct
{
  const AcuityCall *call;
  AcuityRoster roster;
  /* Its inputs are the layers as they show, from the bottom up. */
  AcuityOrder order;
  GStrv names;
  AcuityStitchSettings settings;
  AcuityJob job;
} Task;

static void
task_clear (Task *task)
{
  acuity_roster_clear (&task->roster);
  g_free ((gpointer)task->order.inputs);
  g_strfreev (task->names);
  acuity_job_clear (&task->job);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Task, task_clear)

static gboolean
choose_layers (Task *task, GError **error)
{
  const AcuityCall *call = task->call;
  int count;

  if (call->drawables
      && gimp_core_object_array_get_length ((GObject **)call->drawables) > ACUITY_STITCH_MAX_FRAMES)
    return acuity_refuse (error, _ ("Up to %d layers are stitched at once."),
                          ACUITY_STITCH_MAX_FRAMES);
  if (gimp_image_get_floating_sel (call->image))
    return acuity_refuse (
        error, _ ("The image has a floating selection. Anchor it, or make it a layer, first."));
  if (!acuity_roster_init (&task->roster, call->image, call->drawables, NULL, error))
    return FALSE;

  count = task->roster.count;
  task->order = (AcuityOrder){ &acuity_stitch_filter, &task->settings,
                               g_new (GimpDrawable *, count), count };
  task->names = g_new0 (char *, count + 1);
  for (int i = 0; i < count; i++)
    {
      GimpLayer *layer = task->roster.layers[count - 1 - i];

      task->order.inputs[i] = acuity_shown_get_masked (call->shown, GIMP_DRAWABLE (layer));
      task->names[i] = gimp_item_get_name (GIMP_ITEM (layer));
    }
  task->settings.focal_hint = acuity_focal_hint (call->image);
  return TRUE;
}

static GPtrArray *
lay_out (gpointer data, int sketch_side, AcuityJob *job, GError **error)
{
  Task *task = data;
  GPtrArray *reports;

  acuity_params_read (acuity_stitch_params, G_OBJECT (task->call->config), &task->settings);
  task->settings.sketch_side = sketch_side;
  reports = acuity_session_run (task->call->session, &task->order, NULL, job, error);
  task->order.keeps_facts = TRUE;
  return reports;
}

/* Returns the layers to retouch, which may be none, or NULL. */
static GArray *
paint (Task *task, const GPtrArray *layout, AcuityResult *result, GError **error)
{
  g_autoptr (GPtrArray) reports = NULL;

  gimp_progress_set_text (_ ("Blending layers"));
  reports = acuity_session_run (task->call->session, &task->order, result, &task->job, error);
  if (!reports)
    return NULL;
  if (task->settings.result != ACUITY_STITCH_LAYERS)
    return acuity_retouch_list_new ();
  gimp_progress_set_text (_ ("Transforming layers"));
  return acuity_parts_compute (task->call, &task->order, layout, &task->job, error);
}

/* The frames would show around the panorama. */
static GimpLayer *
commit (const Task *task, const AcuityResult *result, const GArray *parts)
{
  const AcuityCall *call = task->call;
  GimpLayer *layer = GIMP_LAYER (result->drawable);

  gimp_image_undo_group_start (call->image);
  for (int i = 0; i < task->roster.count; i++)
    acuity_item_hide (GIMP_ITEM (task->roster.layers[i]));
  gimp_image_resize (call->image, result->place.width, result->place.height, 0, 0);
  gimp_image_insert_layer (call->image, layer, NULL, 0);
  acuity_session_deliver (call->session, result, result->drawable);
  if (parts->len > 0)
    layer = acuity_retouch_commit (call, parts, layer);
  gimp_image_undo_group_end (call->image);
  return layer;
}

static void
set_results (const Task *task, const GPtrArray *layout, GimpLayer *layer)
{
  const AcuityCall *call = task->call;
  const gsize count = gimp_core_object_array_get_length ((GObject **)call->drawables);
  gint32 *stitched = g_new (gint32, count);

  for (gsize i = 0; i < count; i++)
    {
      const int frame
          = task->roster.count - 1 - acuity_roster_find (&task->roster, call->drawables[i]);

      stitched[i] = acuity_placements_of (layout)[frame].fate == ACUITY_FATE_STITCHED;
    }
  g_value_set_object (gimp_value_array_index (call->results, 1), layer);
  gimp_value_take_int32_array (gimp_value_array_index (call->results, 2), stitched, count);
  g_value_set_double (gimp_value_array_index (call->results, 3),
                      acuity_panorama_of (layout)->residual);
}

/* The layer stays outside the image until it is whole. */
static gboolean
stitch (Task *task, GError **error)
{
  g_autoptr (GPtrArray) layout = NULL;
  g_autoptr (GArray) parts = NULL;
  g_autoptr (GString) note = g_string_new (NULL);
  AcuityResult result = { NULL, ACUITY_INTO_NEW };

  acuity_progress_start (&task->job, _ ("Matching layers"));
  layout = lay_out (task, 0, &task->job, error);
  if (layout)
    {
      result.place.width = acuity_panorama_of (layout)->canvas.width;
      result.place.height = acuity_panorama_of (layout)->canvas.height;
      result.drawable
          = GIMP_DRAWABLE (acuity_layer_new (task->call->image, _ ("Panorama"), result.place));
      parts = paint (task, layout, &result, error);
    }
  acuity_progress_end (&task->job);
  if (layout && !parts)
    gimp_item_delete (GIMP_ITEM (result.drawable));
  if (!parts)
    return FALSE;

  set_results (task, layout, commit (task, &result, parts));
  acuity_stitch_explain (layout, (const char *const *)task->names, note);
  if (note->len > 0)
    acuity_tell (note->str);
  return TRUE;
}

static gboolean
run (const AcuityCall *call, GError **error)
{
  g_auto (Task) task = { call, .job = ACUITY_JOB_INIT (acuity_thread_count ()) };

  if (!choose_layers (&task, error))
    return FALSE;
  if (call->run_mode == GIMP_RUN_INTERACTIVE
      && !acuity_stitch_dialog_run (call->config, (const char *const *)task.names, lay_out, &task,
                                    &task.job))
    return acuity_cancel (error);
  return stitch (&task, error);
}

static void
declare (GimpProcedure *procedure, const AcuityFilter *filter)
{
  gimp_procedure_add_layer_return_value (procedure, "layer", _ ("Layer"),
                                         _ ("The new layer, at the top"), FALSE, G_PARAM_READWRITE);
  gimp_procedure_add_int32_array_return_value (
      procedure, "stitched", _ ("Stitched"),
      _ ("For each drawable, 1 if it is in the panorama and 0 if it was left out"),
      G_PARAM_READWRITE);
  gimp_procedure_add_double_return_value (
      procedure, "residual", _ ("Residual"),
      _ ("How far apart matched points typically remain, in pixels"), 0, G_MAXDOUBLE, 0,
      G_PARAM_READWRITE);
}

const AcuityFront acuity_stitch_front = { &acuity_stitch_filter, run, declare };
