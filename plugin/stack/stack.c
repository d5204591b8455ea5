/* plug-in-acuity-stack */
#include "core/error.h"
#include "plugin/layers.h"
#include "plugin/procedure.h"
#include "plugin/progress.h"
#include "plugin/stack/layers.h"
#include "ui/stack/dialog.h"

static gboolean
compute (const AcuityCall *call, const AcuityStackChoice *choice,
         const AcuityStackSettings *settings, AcuityResult *result, GError **error)
{
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (acuity_thread_count ());
  g_autoptr (GPtrArray) inputs = acuity_stack_inputs (choice);
  g_autoptr (GPtrArray) reports = NULL;

  acuity_progress_start (&job, _ ("Stacking layers"));
  reports = acuity_session_run (call->session,
                                &(AcuityOrder){ &acuity_stack_filter, settings,
                                                (GimpDrawable **)inputs->pdata, (int)inputs->len },
                                result, &job, error);
  acuity_progress_end (&job);
  return reports != NULL;
}

/* The layer stays outside the image until it is whole. */
static GimpLayer *
stack (const AcuityCall *call, const AcuityStackChoice *choice, GError **error)
{
  GimpImage *image = call->image;
  AcuityResult result = { .into = ACUITY_INTO_NEW, .place = choice->area };
  g_autofree char *name = NULL;
  AcuityStackSettings settings;
  GimpLayer *layer;

  acuity_params_read (acuity_stack_params, G_OBJECT (call->config), &settings);
  /* Translators: a layer's name, such as "Median of 8 layers". */
  name = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%s of %u layer", "%s of %u layers", choice->layers->len),
      acuity_stack_mode_label (settings.mode), choice->layers->len);
  layer = acuity_layer_new (
      image, name,
      (AcuityRect){ 0, 0, gimp_image_get_width (image), gimp_image_get_height (image) });
  result.drawable = GIMP_DRAWABLE (layer);
  if (!compute (call, choice, &settings, &result, error))
    {
      gimp_item_delete (GIMP_ITEM (layer));
      return NULL;
    }

  gimp_image_undo_group_start (image);
  gimp_image_insert_layer (image, layer, NULL, 0);
  acuity_session_deliver (call->session, &result, result.drawable);
  gimp_image_undo_group_end (image);
  return layer;
}

static gboolean
ask (const AcuityStackChoice *choice, GimpProcedureConfig *config, GError **error)
{
  AcuityRect small;
  g_autoptr (GArray) layers = acuity_stack_thumbnails (choice, ACUITY_STACK_PREVIEW_SIDE, &small);

  return acuity_stack_dialog_run (
             config, &(AcuityStackView){ (gconstpointer)layers->data, (int)choice->layers->len,
                                         small.width, small.height, acuity_thread_count () })
         || acuity_cancel (error);
}

static gboolean
run (const AcuityCall *call, GError **error)
{
  g_auto (AcuityStackChoice) choice = { NULL };
  GimpLayer *result;

  if (!acuity_stack_choose (&choice, call->image, call->drawables, error)
      || (call->run_mode == GIMP_RUN_INTERACTIVE && !ask (&choice, call->config, error)))
    return FALSE;
  result = stack (call, &choice, error);
  g_value_set_object (gimp_value_array_index (call->results, 1), result);
  return result != NULL;
}

static void
declare (GimpProcedure *procedure, const AcuityFilter *filter)
{
  gimp_procedure_add_layer_return_value (procedure, "layer", _ ("Layer"),
                                         _ ("The new layer, at the top"), FALSE, G_PARAM_READWRITE);
}

const AcuityFront acuity_stack_front = { &acuity_stack_filter, run, declare };
