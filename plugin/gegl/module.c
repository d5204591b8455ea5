/* The entry points of the GEGL module. GIMP and every plug-in load it, so they do next to nothing.
 */
#include "core/error.h"
#include "plugin/gegl/operations.h"

#include <gmodule.h>

G_MODULE_EXPORT const char *g_module_check_init (GModule *module);
G_MODULE_EXPORT const GeglModuleInfo *gegl_module_query (GTypeModule *module);
G_MODULE_EXPORT gboolean gegl_module_register (GTypeModule *module);

/* The worker threads and the CUDA context outlive any one filter, so their code must stay. */
const char *
g_module_check_init (GModule *module)
{
  g_autofree char *home = g_path_get_dirname (g_module_name (module));
  g_autofree char *catalogues = g_build_filename (home, "locale", NULL);

  g_module_make_resident (module);
#ifdef G_OS_WIN32
  g_autofree wchar_t *wide = g_utf8_to_utf16 (catalogues, -1, NULL, NULL, NULL);

  wbindtextdomain (GETTEXT_PACKAGE, wide);
#else
  bindtextdomain (GETTEXT_PACKAGE, catalogues);
#endif
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  return NULL;
}

const GeglModuleInfo *
gegl_module_query (GTypeModule *module)
{
  static const GeglModuleInfo info = { GEGL_MODULE_ABI_VERSION };

  return &info;
}

gboolean
gegl_module_register (GTypeModule *module)
{
  acuity_door_register (module);
  for (const AcuityFilter *const *filter = acuity_filters; *filter; filter++)
    if ((*filter)->live_label)
      acuity_live_register (module, *filter);
  return TRUE;
}
