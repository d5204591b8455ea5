/* plug-in-acuity-stack */
#include "core/error.h"
#include "plugin/layers.h"
#include "plugin/procedure.h"
#include "plugin/progress.h"
#include "plugin/stack/ask.h"
#include "plugin/stack/raise.h"

/* Returns the layers that were raised to 16 bits beforehand, which may be none, or NULL. */
static GArray *
compute (const AcuityStackChoice *choice, const AcuityStackSettings *settings, AcuityResult *result,
         GError **error)
{
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (acuity_thread_count ());
  g_autoptr (GPtrArray) inputs = acuity_stack_inputs (choice);
  g_autoptr (GPtrArray) reports = NULL;
  GArray *raised = NULL;

  acuity_progress_start (&job, _ ("Stacking layers"));
  reports = acuity_session_run (choice->call->session,
                                &(AcuityOrder){ &acuity_stack_filter, settings,
                                                (GimpDrawable **)inputs->pdata, (int)inputs->len },
                                result, &job, error);
  acuity_progress_end (&job);
  if (!reports || !result->is_widened)
    return reports ? g_array_new (FALSE, FALSE, sizeof (AcuityResult)) : NULL;

  acuity_progress_start (&job, _ ("Raising the image to 16 bits"));
  raised = acuity_raise_compute (choice, &job, error);
  acuity_progress_end (&job);
  return raised;
}

/* Returns the layer that holds the result. A widened one was made from the layers while they had 8
 * bits, which are the quickest to read, and its drawable was only a model. */
static GimpLayer *
commit (const AcuityStackChoice *choice, const AcuityResult *result, const GArray *raised,
        const char *name)
{
  const AcuityCall *call = choice->call;
  GimpImage *image = call->image;
  GimpLayer *layer = GIMP_LAYER (result->drawable);

  gimp_image_undo_group_start (image);
  /* They would show through the result. */
  if (!acuity_stack_is_opaque (choice))
    for (GimpDrawable **drawable = call->drawables; *drawable; drawable++)
      acuity_item_hide (GIMP_ITEM (*drawable));
  if (result->is_widened)
    {
      gimp_item_delete (GIMP_ITEM (layer));
      acuity_raise_commit (call, raised);
      layer = acuity_layer_new (image, name, result->place);
    }
  gimp_image_insert_layer (image, layer, NULL, 0);
  acuity_session_deliver (call->session, result, GIMP_DRAWABLE (layer));
  if (result->is_widened)
    gimp_layer_resize_to_image_size (layer);
  gimp_image_undo_group_end (image);
  return layer;
}

/* The layer stays outside the image until it is whole. */
static GimpLayer *
stack (const AcuityCall *call, const AcuityStackChoice *choice, const AcuityStackSettings *settings,
       GError **error)
{
  GimpImage *image = call->image;
  const guint count = choice->layers->len;
  const gboolean raises = settings->raise_precision && acuity_can_raise (image)
                          && acuity_stack_mode_averages (settings->mode);
  /* Translators: a layer's name, such as "Median of 8 layers". */
  g_autofree char *name
      = g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s of %u layer", "%s of %u layers", count),
                         acuity_stack_mode_label (settings->mode), count);
  GimpLayer *layer = acuity_layer_new (image, name, choice->canvas);
  AcuityResult result = { GIMP_DRAWABLE (layer), raises ? ACUITY_INTO_RENEWED : ACUITY_INTO_NEW,
                          choice->area, .is_widened = raises };
  g_autoptr (GArray) raised = compute (choice, settings, &result, error);

  if (raised)
    return commit (choice, &result, raised, name);
  gimp_item_delete (GIMP_ITEM (layer));
  return NULL;
}

static gboolean
run (const AcuityCall *call, GError **error)
{
  g_auto (AcuityStackChoice) choice = { NULL };
  g_autoptr (GString) note = g_string_new (NULL);
  AcuityStackSettings settings;
  GimpLayer *result;

  if (!acuity_stack_choose (&choice, call, error)
      || (call->run_mode == GIMP_RUN_INTERACTIVE && !acuity_stack_ask (&choice, error)))
    return FALSE;
  acuity_params_read (acuity_stack_params, G_OBJECT (call->config), &settings);
  if (!settings.include_unaligned && !acuity_stack_leave_out_unaligned (&choice, note, error))
    return FALSE;
  result = stack (call, &choice, &settings, error);
  if (result && note->len > 0)
    acuity_tell (note->str);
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
