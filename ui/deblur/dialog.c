#include "ui/deblur/dialog.h"

#include "core/error.h"
#include "core/filters/deblur/deblur.h"
#include "ui/convolve/kernel-dialog.h"

static char *
describe (GBytes *bytes)
{
  const AcuityDeblurFacts *facts = acuity_deblur_facts (bytes);
  const AcuityKernel *kernel = facts->kernel;

  if (facts->is_found && acuity_kernel_count (kernel) == 1)
    return g_strdup (
        _ ("No blur was found that the whole picture shares. To deblur a part, select it."));
  /* Translators: a kernel's size, and the picture's noise. */
  return g_strdup_printf (_ ("%d × %d; noise of %.1f 8-bit levels"), kernel->width, kernel->height,
                          255 * facts->noise.level);
}

static void
add_settings (const AcuityForm *form, GHashTable *widgets)
{
  acuity_form_add (form, "method");
  for (const AcuityParam *param = form->params; param->name; param++)
    if (g_strcmp0 (param->for_choice, "method") == 0)
      g_hash_table_insert (widgets, acuity_form_add (form, param->name), (gpointer)param);
  acuity_form_add (form, "space");
}

gboolean
acuity_deblur_dialog_run (const AcuityView *view)
{
  return acuity_kernel_dialog_run (
      &(AcuityKernelDialog){ acuity_deblur_kernel, describe, add_settings, TRUE }, view);
}
