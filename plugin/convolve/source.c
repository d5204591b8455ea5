#include "plugin/convolve/source.h"

#include "core/error.h"

/* GIMP refuses to load an XCF file with a string of 16 MiB. */
#define MAX_LIVE_TEXT_BYTES ((gsize)15 << 20)

gboolean
acuity_call_has_shape (const AcuityCall *call, const char *nick)
{
  g_autofree char *shape = NULL;

  g_object_get (call->config, "shape", &shape, NULL);
  return g_strcmp0 (shape, nick) == 0;
}

gboolean
acuity_add_kernel_layer (const AcuityCall *call, GPtrArray *inputs, GError **error)
{
  g_autoptr (GimpItem) layer = NULL;

  if (acuity_call_has_shape (call, "layer"))
    g_object_get (call->config, "kernel-layer", &layer, NULL);
  g_ptr_array_add (inputs, layer && gimp_item_is_valid (layer)
                               ? acuity_shown_get_masked (call->shown, GIMP_DRAWABLE (layer))
                               : NULL);
  return TRUE;
}

gboolean
acuity_store_kernel (const AcuityCall *call, const AcuityKernel *kernel, gboolean is_fixed,
                     GObject *values, GError **error)
{
  g_autofree char *text = NULL;

  is_fixed |= acuity_call_has_shape (call, "file") || acuity_call_has_shape (call, "layer");
  if (is_fixed)
    text = acuity_kernel_to_text (kernel);
  else
    g_object_get (values, "kernel", &text, NULL);
  if (text && strlen (text) > MAX_LIVE_TEXT_BYTES)
    return acuity_refuse (
        error,
        _ ("A live filter holds a kernel of up to %d MiB of text. Put the result on a layer."),
        (int)(MAX_LIVE_TEXT_BYTES >> 20));
  if (is_fixed)
    g_object_set (values, "shape", "matrix", "kernel", text, NULL);
  return TRUE;
}
