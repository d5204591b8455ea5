#include "core/error.h"

GQuark
acuity_error_quark (void)
{
  return g_quark_from_string ("acuity-error");
}

gboolean
acuity_refuse (GError **error, const char *format, ...)
{
  va_list values;

  va_start (values, format);
  g_propagate_error (error, g_error_new_valist (ACUITY_ERROR, ACUITY_ERROR_INPUT, format, values));
  va_end (values);
  return FALSE;
}
