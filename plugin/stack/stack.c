/* plug-in-acuity-stack */
#include "core/error.h"
#include "plugin/layers.h"
#include "plugin/procedure.h"
#include "plugin/progress.h"
#include "plugin/stack/ask.h"
#include "plugin/stack/raise.h"
#include "plugin/stack/retouch.h"

/* Returns the further results, which may be none, or NULL: the layers to retouch, or those that
 * were raised to 16 bits beforehand. */
static GArray *
compute (const AcuityStackChoice *choice, const AcuityStackSettings *settings, AcuityResult *result,
         GError **error)
{
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (acuity_thread_count ());
  g_autoptr (GPtrArray) inputs = acuity_stack_inputs (choice);
  g_autoptr (GPtrArray) reports = NULL;
  GArray *further = NULL;

  acuity_progress_start (&job, _ ("Stacking layers"));
  reports = acuity_session_run (choice->call->session,
                                &(AcuityOrder){ &acuity_stack_filter, settings,
                                                (GimpDrawable **)inputs->pdata, (int)inputs->len },
                                result, &job, error);
  if (reports && acuity_stack_result (settings) == ACUITY_STACK_LAYERS)
    further = acuity_retouch_compute (choice, *settings, &job, error);
  else if (reports && !result->is_widened)
    further = g_array_new (FALSE, FALSE, sizeof (AcuityResult));
  acuity_progress_end (&job);
  if (!reports || !result->is_widened)
    return further;

  acuity_progress_start (&job, _ ("Raising the image to 16 bits"));
  further = acuity_raise_compute (choice, &job, error);
  acuity_progress_end (&job);
  return further;
}

/* Returns the layer that holds the result. A renewed one was made from the layers while they had
 * their old precision, which is the quickest to read, and its drawable was only a model. */
static GimpLayer *
commit (const AcuityStackChoice *choice, const AcuityResult *result, const GArray *further,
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
  if (result->into == ACUITY_INTO_RENEWED)
    {
      gimp_item_delete (GIMP_ITEM (layer));
      if (result->is_widened)
        acuity_raise_commit (call, further);
      else
        gimp_image_convert_precision (image, GIMP_PRECISION_FLOAT_LINEAR);
      layer = acuity_layer_new (image, name, result->place);
    }
  gimp_image_insert_layer (image, layer, NULL, 0);
  acuity_session_deliver (call->session, result, GIMP_DRAWABLE (layer));
  if (result->into == ACUITY_INTO_RENEWED)
    gimp_layer_resize_to_image_size (layer);
  else if (further->len > 0)
    layer = acuity_retouch_commit (call, further, layer);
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
                          && acuity_stack_gains_from_16_bits (settings);
  const gboolean floats = settings->mode == ACUITY_STACK_HDR && acuity_lacks_floats (image);
  /* Translators: a layer's name, such as "Median of 8 layers". */
  g_autofree char *name
      = g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s of %u layer", "%s of %u layers", count),
                         acuity_stack_result_label (settings), count);
  GimpLayer *layer = acuity_layer_new (image, name, choice->canvas);
  AcuityResult result
      = { GIMP_DRAWABLE (layer), raises || floats ? ACUITY_INTO_RENEWED : ACUITY_INTO_NEW,
          choice->area, .is_widened = raises, .is_light = floats };
  g_autoptr (GArray) further = compute (choice, settings, &result, error);

  if (further)
    return commit (choice, &result, further, name);
  gimp_item_delete (GIMP_ITEM (layer));
  return NULL;
}

/* One from saved settings counts only if it is selected again. */
static gboolean
check_reference (const AcuityCall *call, const AcuityStackSettings *settings, GError **error)
{
  g_autoptr (GimpLayer) reference = NULL;
  g_autofree char *name = NULL;

  g_object_get (call->config, "reference", &reference, NULL);
  if (!reference || settings->reference > 0 || call->run_mode != GIMP_RUN_NONINTERACTIVE)
    return TRUE;
  name = gimp_item_get_name (GIMP_ITEM (reference));
  return acuity_refuse (error, _ ("The reference, \"%s\", is not one of the layers to stack."),
                        name);
}

static gboolean
run (const AcuityCall *call, GError **error)
{
  g_auto (AcuityStackChoice) choice = { NULL };
  g_autoptr (GString) note = g_string_new (NULL);
  AcuityStackSettings settings = { 0 };
  GimpLayer *result;

  if (!acuity_stack_choose (&choice, call, error)
      || (call->run_mode == GIMP_RUN_INTERACTIVE && !acuity_stack_ask (&choice, error)))
    return FALSE;
  acuity_params_read (acuity_stack_params, G_OBJECT (call->config), &settings);
  if (!settings.include_unaligned && !acuity_stack_leave_out_unaligned (&choice, note, error))
    return FALSE;
  settings.reference = acuity_stack_find_reference (&choice, choice.layers->len);
  if (!check_reference (call, &settings, error))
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
