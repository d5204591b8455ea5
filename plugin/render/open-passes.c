/* plug-in-acuity-open-passes */
#include "core/error.h"
#include "plugin/procedure.h"
#include "plugin/render/passes.h"
#include "ui/dialog.h"

static const AcuityParam params[] = {
  { "file", N_ ("_File"), N_ ("An OpenEXR file, with one pass or many"), ACUITY_PARAM_FILE },
  { NULL },
};

static gboolean
is_taken (GFile *file)
{
  g_autofree GimpImage **images = gimp_get_images ();
  gboolean taken = g_file_query_file_type (file, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL)
                   != G_FILE_TYPE_UNKNOWN;

  for (GimpImage **image = images; !taken && *image; image++)
    {
      g_autoptr (GFile) its = gimp_image_get_xcf_file (*image);

      taken = its && g_file_equal (its, file);
    }
  return taken;
}

/* GIMP lets a plug-in give an image only the name of an XCF file, which Save writes without asking.
 * So it is one that no file and no other image has. */
static void
name_image (GimpImage *image, GFile *file)
{
  g_autofree char *stem = g_file_get_path (file);
  gsize length = strlen (stem);
  g_autoptr (GFile) own = NULL;

  if (length > strlen (".exr") && g_ascii_strcasecmp (stem + length - strlen (".exr"), ".exr") == 0)
    stem[length - strlen (".exr")] = '\0';
  for (int number = 1; !own || is_taken (own); number++)
    {
      g_autofree char *path = number == 1 ? g_strconcat (stem, ".xcf", NULL)
                                          : g_strdup_printf ("%s-%d.xcf", stem, number);

      g_clear_object (&own);
      own = g_file_new_for_path (path);
    }
  gimp_image_set_file (image, own);
}

static GimpValueArray *
run (GimpProcedure *procedure, GimpProcedureConfig *config, gpointer data)
{
  g_autoptr (GFile) file = NULL;
  GimpRunMode run_mode;
  GimpImage *image = NULL;
  GError *error = NULL;
  GimpValueArray *values;

  gegl_init (NULL, NULL);
  g_object_get (config, "run-mode", &run_mode, "file", &file, NULL);
  if (run_mode == GIMP_RUN_INTERACTIVE || (run_mode == GIMP_RUN_WITH_LAST_VALS && !file))
    {
      g_autoptr (GFile) last = file;

      file = acuity_ask_for_file (&(AcuityFileQuestion){
          _ ("Open Render Passes"), GTK_FILE_CHOOSER_ACTION_OPEN, .last = last,
          .kind = _ ("OpenEXR files"), .pattern = "*.[eE][xX][rR]" });
      if (!file)
        return acuity_procedure_return (procedure, acuity_error_new_cancelled ());
      g_object_set (config, "file", file, NULL);
    }
  if (file)
    image = acuity_passes_open (file, NULL, &error);
  else
    acuity_refuse (&error, _ ("No file was given."));
  if (file && !image)
    g_prefix_error (&error, _ ("Cannot open \"%s\": "), gimp_file_get_utf8_name (file));

  values = acuity_procedure_return (procedure, error);
  if (!image)
    return values;
  name_image (image, file);
  GIMP_VALUES_SET_IMAGE (values, 1, image);
  if (run_mode != GIMP_RUN_NONINTERACTIVE)
    gimp_display_new (image);
  return values;
}

GimpProcedure *
acuity_open_passes_procedure (GimpPlugIn *plug_in, const char *name)
{
  GimpProcedure *procedure
      = gimp_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);

  acuity_procedure_add_run_mode (procedure);
  acuity_procedure_describe (
      procedure, _ ("_Open Render Passes..."),
      _ ("Open a renderer's OpenEXR file, with a layer for each pass"),
      _ ("Reads multilayer and multi-part OpenEXR files into a linear float image. The noisy color "
         "is on top, and the other passes are hidden."));
  gimp_procedure_set_sensitivity_mask (procedure, GIMP_PROCEDURE_SENSITIVE_ALWAYS);
  acuity_procedure_add_params (procedure, params);
  gimp_procedure_add_image_return_value (procedure, "image", _ ("Image"), _ ("The new image"),
                                         FALSE, G_PARAM_READWRITE);
  return procedure;
}
