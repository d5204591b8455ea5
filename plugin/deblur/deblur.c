/* plug-in-acuity-deblur */
#include "core/filters/deblur/deblur.h"

#include "core/filters/deblur/inverse.h"
#include "plugin/convolve/source.h"
#include "plugin/filter.h"
#include "ui/deblur/dialog.h"

static gboolean
add_inputs (const AcuityCall *call, GPtrArray *inputs, GError **error)
{
  const gboolean is_needed
      = gimp_procedure_config_get_choice_id (call->config, "shape") < ACUITY_DEBLUR_GIVEN
        && !gimp_selection_is_empty (call->image);

  acuity_add_kernel_layer (call, inputs, error);
  g_ptr_array_add (inputs, is_needed ? gimp_image_get_selection (call->image) : NULL);
  return TRUE;
}

/* A kernel that was found in one layer is stored, since a live filter knows no selection, and would
 * search again after every stroke. Each of several layers is left to find its own. */
static gboolean
make_storable (const AcuityCall *call, GObject *values, GError **error)
{
  const AcuityView view = acuity_call_view (call);
  g_autoptr (GBytes) bytes = acuity_view_measure (&view, error);
  const AcuityDeblurFacts *facts = bytes ? acuity_deblur_facts (bytes) : NULL;
  const gboolean is_fixed = facts && facts->is_found && !call->drawables[1];
  double doubt;

  if (!facts
      || !acuity_inverse_check (
          facts->kernel, gimp_procedure_config_get_choice_id (call->config, "method"), error))
    return FALSE;
  g_object_get (values, "doubt", &doubt, NULL);
  if (is_fixed)
    g_object_set (values, "doubt", MAX (doubt, facts->doubt), NULL);
  return acuity_store_kernel (call, facts->kernel, is_fixed, values, error);
}

const AcuityFront acuity_deblur_front = {
  ACUITY_FILTER_FRONT (&acuity_deblur_filter),
  .add_inputs = add_inputs,
  .ask = acuity_deblur_dialog_run,
  .make_storable = make_storable,
};
