#include "core/error.h"
#include "plugin/procedure.h"

static const struct
{
  const char *name;
  GimpProcedure *(*create) (GimpPlugIn *plug_in, const char *name);
} procedures[] = {
  { "plug-in-acuity-open-passes", acuity_open_passes_procedure },
  { "plug-in-acuity-export-passes", acuity_export_passes_procedure },
  { "plug-in-acuity-devices", acuity_devices_procedure },
  { "plug-in-acuity-batch", acuity_batch_procedure },
};

struct _AcuityPlugIn
{
  GimpPlugIn parent_instance;
};

G_DECLARE_FINAL_TYPE (AcuityPlugIn, acuity_plug_in, ACUITY, PLUG_IN, GimpPlugIn)
G_DEFINE_TYPE (AcuityPlugIn, acuity_plug_in, GIMP_TYPE_PLUG_IN)

static GList *
query_procedures (GimpPlugIn *plug_in)
{
  GList *names = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (procedures); i++)
    names = g_list_append (names, g_strdup (procedures[i].name));
  for (const AcuityFilter *const *filter = acuity_filters; *filter; filter++)
    names = g_list_append (names, g_strconcat (ACUITY_PROCEDURE_PREFIX, (*filter)->name, NULL));
  return names;
}

static GimpProcedure *
create_procedure (GimpPlugIn *plug_in, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (procedures); i++)
    if (g_str_equal (name, procedures[i].name))
      return procedures[i].create (plug_in, name);
  return acuity_filter_procedure_new (plug_in, name + strlen (ACUITY_PROCEDURE_PREFIX));
}

/* GIMP binds the domain to the folder "locale" beside the executable. */
static gboolean
set_i18n (GimpPlugIn *plug_in, const char *name, char **domain, char **folder)
{
  g_autofree char *home = g_path_get_dirname (gimp_get_progname ());
  g_autofree char *catalogues = g_build_filename (home, "locale", NULL);

  *domain = g_strdup (GETTEXT_PACKAGE);
  return g_file_test (catalogues, G_FILE_TEST_IS_DIR);
}

static void
acuity_plug_in_class_init (AcuityPlugInClass *class)
{
  GimpPlugInClass *plug_in_class = GIMP_PLUG_IN_CLASS (class);

  plug_in_class->query_procedures = query_procedures;
  plug_in_class->create_procedure = create_procedure;
  plug_in_class->set_i18n = set_i18n;
}

static void
acuity_plug_in_init (AcuityPlugIn *self)
{
}

GIMP_MAIN (acuity_plug_in_get_type ())
