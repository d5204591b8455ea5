#include "plugin/batch/call.h"

#include "core/error.h"

GimpValueArray *
acuity_run_quietly (GimpProcedure *procedure, GimpProcedureConfig *config, GError **error)
{
  const char *name = gimp_procedure_get_name (procedure);
  g_autoptr (GimpValueArray) results = NULL;

  g_object_set (config, "run-mode", GIMP_RUN_NONINTERACTIVE, NULL);
  results = gimp_procedure_run_config (procedure, config);
  if (GIMP_VALUES_GET_ENUM (results, 0) == GIMP_PDB_SUCCESS)
    return g_steal_pointer (&results);
  /* Without a message of the procedure's own, GIMP's last error is "execution error". */
  if (gimp_value_array_length (results) > 1
      && G_VALUE_HOLDS_STRING (gimp_value_array_index (results, 1))
      && GIMP_VALUES_GET_STRING (results, 1))
    acuity_refuse (error, "%s", GIMP_VALUES_GET_STRING (results, 1));
  else if (g_str_has_suffix (name, "-load"))
    acuity_refuse (error, _ ("The file is damaged, or of a kind that GIMP does not read."));
  else if (g_str_has_suffix (name, "-export") || g_str_has_suffix (name, "-save"))
    acuity_refuse (error, _ ("GIMP cannot write a picture of this size or kind in this format."));
  else
    g_propagate_error (error, acuity_error_new_cancelled ());
  return NULL;
}

void
acuity_offer (GimpProcedureConfig *config, const char *name, ...)
{
  va_list value;

  va_start (value, name);
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (config), name))
    g_object_set_valist (G_OBJECT (config), name, value);
  va_end (value);
}
