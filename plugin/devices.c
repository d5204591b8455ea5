/* plug-in-acuity-devices */
#include "core/backend.h"
#include "core/error.h"
#include "plugin/procedure.h"
#include "plugin/shared/buffer.h"
#include "ui/dialog.h"

static GimpValueArray *
run (GimpProcedure *procedure, GimpRunMode run_mode, GimpImage *image, GimpDrawable **drawables,
     GimpProcedureConfig *config, gpointer data)
{
  g_autoptr (GError) why_not = NULL;
  g_autofree char *gpu = acuity_cuda_backend ()->describe (&why_not);
  g_autofree char *cpu = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%s, %d thread", "%s, %d threads", acuity_thread_count ()),
      acuity_cpu_backend ()->name, acuity_thread_count ());
  g_autofree char *report = g_strdup_printf (_ ("Acuity %s\nGPU: %s\nCPU: %s"), ACUITY_VERSION,
                                             gpu ? gpu : why_not->message, cpu);
  GimpValueArray *values = acuity_procedure_return (procedure, NULL);

  if (run_mode == GIMP_RUN_INTERACTIVE)
    acuity_show_report (_ ("Acuity Devices"),
                        (const char *[]){ _ ("Version"), ACUITY_VERSION, _ ("NVIDIA GPU"),
                                          gpu ? gpu : why_not->message, _ ("Processor"), cpu,
                                          NULL });
  GIMP_VALUES_SET_STRING (values, 1, report);
  GIMP_VALUES_SET_BOOLEAN (values, 2, gpu != NULL);
  return values;
}

GimpProcedure *
acuity_devices_procedure (GimpPlugIn *plug_in, const char *name)
{
  GimpProcedure *procedure
      = gimp_image_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);

  acuity_procedure_describe (
      procedure, _ ("_Devices"), _ ("Show which GPU and processor path Acuity uses"),
      _ ("Reports the version, the GPU or the reason why none is used, and the processor's "
         "instruction set."));
  gimp_procedure_set_sensitivity_mask (procedure, GIMP_PROCEDURE_SENSITIVE_ALWAYS);
  gimp_procedure_add_string_return_value (procedure, "report", _ ("Report"),
                                          _ ("The version, the GPU and the processor, one a line"),
                                          NULL, G_PARAM_READWRITE);
  gimp_procedure_add_boolean_return_value (procedure, "has-gpu", _ ("Has a GPU"),
                                           _ ("Whether the device \"cuda\" can be used"), FALSE,
                                           G_PARAM_READWRITE);
  return procedure;
}
