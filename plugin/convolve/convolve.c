/* plug-in-acuity-convolve */
#include "core/filters/convolve/convolve.h"

#include "plugin/convolve/source.h"
#include "plugin/filter.h"
#include "ui/convolve/dialog.h"

static gboolean
make_storable (const AcuityCall *call, GObject *values, GError **error)
{
  AcuityView view = acuity_call_view (call);
  g_autoptr (GBytes) facts = NULL;

  view.is_unread = TRUE;
  facts = acuity_view_measure (&view, error);
  return facts && acuity_store_kernel (call, acuity_convolve_kernel (facts), FALSE, values, error);
}

const AcuityFront acuity_convolve_front = {
  ACUITY_FILTER_FRONT (&acuity_convolve_filter),
  .add_inputs = acuity_add_kernel_layer,
  .ask = acuity_convolve_dialog_run,
  .make_storable = make_storable,
};
