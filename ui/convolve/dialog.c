#include "ui/convolve/dialog.h"

#include "core/filters/convolve/convolve.h"
#include "ui/convolve/kernel-dialog.h"

static void
add_settings (const AcuityForm *form, GHashTable *widgets)
{
  static const char *const pairs[][2] = { { "normalize", "flip" }, { "gain", "offset" } };

  acuity_form_add (form, "border");
  acuity_form_add (form, "response");
  acuity_form_add (form, "space");
  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      GtkWidget *row = acuity_pack (
          form->settings, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, ACUITY_SPACING), FALSE);

      gtk_box_set_homogeneous (GTK_BOX (row), TRUE);
      for (int k = 0; k < 2; k++)
        acuity_pack (row,
                     acuity_param_widget_new (form->config,
                                              acuity_params_find (form->params, pairs[i][k]),
                                              form->labels),
                     TRUE);
    }
}

gboolean
acuity_convolve_dialog_run (const AcuityView *view)
{
  return acuity_kernel_dialog_run (
      &(AcuityKernelDialog){ acuity_convolve_kernel, NULL, add_settings }, view);
}
