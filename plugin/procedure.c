#include "plugin/procedure.h"

#include "core/error.h"

GimpProcedure *
acuity_procedure_new (GimpPlugIn *plug_in, const char *name, GimpRunImageFunc run,
                      const char *label, const char *summary, const char *help)
{
  GimpProcedure *procedure
      = gimp_image_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);

  gimp_procedure_set_menu_label (procedure, label);
  gimp_procedure_add_menu_path (procedure, "<Image>/Filters/Acuity");
  gimp_procedure_set_documentation (procedure, summary, help, NULL);
  gimp_procedure_set_attribution (procedure, "The Acuity developers", "GPL-3.0-or-later", "2026");
  return procedure;
}

static GimpChoice *
choice_new (const AcuityChoice *choices)
{
  GimpChoice *choice = gimp_choice_new ();

  for (int i = 0; choices[i].nick; i++)
    gimp_choice_add (choice, choices[i].nick, i, _ (choices[i].label), NULL);
  return choice;
}

static void
add_param (GimpProcedure *procedure, const AcuityParam *param)
{
  const GParamFlags flags = G_PARAM_READWRITE;
  const char *name = param->name;
  const char *label = _ (param->label);
  const char *help = _ (param->help);

  switch (param->type)
    {
    case ACUITY_PARAM_BOOLEAN:
      gimp_procedure_add_boolean_argument (procedure, name, label, help, param->initial != 0,
                                           flags);
      break;
    case ACUITY_PARAM_INT:
      gimp_procedure_add_int_argument (procedure, name, label, help, (int)param->minimum,
                                       (int)param->maximum, (int)param->initial, flags);
      break;
    case ACUITY_PARAM_DOUBLE:
      gimp_procedure_add_double_argument (procedure, name, label, help, param->minimum,
                                          param->maximum, param->initial, flags);
      break;
    case ACUITY_PARAM_CHOICE:
      gimp_procedure_add_choice_argument (procedure, name, label, help, choice_new (param->choices),
                                          param->choices[0].nick, flags);
      break;
    case ACUITY_PARAM_TEXT:
      gimp_procedure_add_string_argument (procedure, name, label, help, param->initial_text, flags);
      break;
    case ACUITY_PARAM_FILE:
      /* With any other action, GIMP turns a missing file away as "out of range". */
      gimp_procedure_add_file_argument (procedure, name, label, help, GIMP_FILE_CHOOSER_ACTION_ANY,
                                        TRUE, NULL, flags);
      break;
    case ACUITY_PARAM_LAYER:
      gimp_procedure_add_layer_argument (procedure, name, label, help, TRUE, flags);
      break;
    }
}

void
acuity_procedure_add_params (GimpProcedure *procedure, const AcuityParam *params)
{
  for (const AcuityParam *param = params; param->name; param++)
    add_param (procedure, param);
}

GimpValueArray *
acuity_procedure_return (GimpProcedure *procedure, GError *error)
{
  if (g_error_matches (error, ACUITY_ERROR, ACUITY_ERROR_CANCELLED))
    {
      g_error_free (error);
      return gimp_procedure_new_return_values (procedure, GIMP_PDB_CANCEL, NULL);
    }
  return gimp_procedure_new_return_values (
      procedure, error ? GIMP_PDB_EXECUTION_ERROR : GIMP_PDB_SUCCESS, error);
}
