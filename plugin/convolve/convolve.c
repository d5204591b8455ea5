/* plug-in-acuity-convolve */
#include "core/filters/convolve/convolve.h"

#include "core/error.h"
#include "plugin/filter.h"
#include "ui/convolve/dialog.h"

/* GIMP refuses to load an XCF file with a string of 16 MiB. */
#define MAX_LIVE_TEXT_BYTES ((gsize)15 << 20)

static gboolean
add_inputs (const AcuityCall *call, GPtrArray *inputs, GError **error)
{
  g_autoptr (GimpItem) layer = NULL;

  if (gimp_procedure_config_get_choice_id (call->config, "shape") == ACUITY_SHAPE_LAYER)
    g_object_get (call->config, "kernel-layer", &layer, NULL);
  g_ptr_array_add (inputs, layer && gimp_item_is_valid (layer)
                               ? acuity_shown_get_masked (call->shown, GIMP_DRAWABLE (layer))
                               : NULL);
  return TRUE;
}

static GBytes *
read_kernel (const AcuityCall *call, GError **error)
{
  AcuityView view = acuity_call_view (call);

  view.is_unread = TRUE;
  return acuity_view_measure (&view, error);
}

/* A file or a layer becomes a typed matrix. */
static gboolean
make_storable (const AcuityCall *call, GObject *values, GError **error)
{
  g_autoptr (GBytes) kernel = read_kernel (call, error);
  const int shape = gimp_procedure_config_get_choice_id (call->config, "shape");
  const gboolean is_outside = shape == ACUITY_SHAPE_FILE || shape == ACUITY_SHAPE_LAYER;
  g_autofree char *text = NULL;

  if (!kernel)
    return FALSE;
  if (is_outside)
    text = acuity_kernel_to_text (acuity_convolve_kernel (kernel));
  else
    g_object_get (values, "kernel", &text, NULL);
  if (text && strlen (text) > MAX_LIVE_TEXT_BYTES)
    return acuity_refuse (
        error,
        _ ("A live filter holds a kernel of up to %d MiB of text. Put the result on a layer."),
        (int)(MAX_LIVE_TEXT_BYTES >> 20));
  if (is_outside)
    g_object_set (values, "shape", "matrix", "kernel", text, NULL);
  return TRUE;
}

const AcuityFront acuity_convolve_front = {
  ACUITY_FILTER_FRONT (&acuity_convolve_filter),
  .add_inputs = add_inputs,
  .ask = acuity_convolve_dialog_run,
  .make_storable = make_storable,
};
