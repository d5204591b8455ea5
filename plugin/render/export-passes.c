/* plug-in-acuity-export-passes */
#include "core/draft.h"
#include "core/error.h"
#include "plugin/procedure.h"
#include "plugin/render/export.h"
#include "ui/dialog.h"

static const AcuityParam params[] = {
  { "file", N_ ("_File"), N_ ("The OpenEXR file to write"), ACUITY_PARAM_FILE },
  { NULL },
};

/* Beside the image's own file, but not the render that it came from, which would be lost. */
static GFile *
suggest_file (GimpImage *image)
{
  g_autoptr (GFile) own = gimp_image_get_file (image);
  g_autoptr (GFile) folder = own ? g_file_get_parent (own) : NULL;
  g_autofree char *stem = folder ? g_file_get_basename (own) : NULL;
  char *dot = stem ? strrchr (stem, '.') : NULL;
  g_autofree char *name = NULL;

  if (!folder)
    return NULL;
  if (dot)
    *dot = '\0';
  name = g_strconcat (stem, "-passes.exr", NULL);
  return g_file_get_child (folder, name);
}

static GFile *
ask (GimpImage *image, GFile *last)
{
  g_autoptr (GFile) suggested = suggest_file (image);
  g_autofree char *base = suggested ? g_file_get_basename (suggested) : NULL;
  g_autofree char *name = g_filename_display_name (base ? base : "passes.exr");

  return acuity_ask_for_file (
      &(AcuityFileQuestion){ _ ("Export Render Passes"), GTK_FILE_CHOOSER_ACTION_SAVE,
                             .last = suggested ? suggested : last, .name = name,
                             .kind = _ ("OpenEXR files"), .pattern = "*.[eE][xX][rR]" });
}

static gboolean
export_to (GimpImage *image, GFile *file, GError **error)
{
  g_auto (AcuityDraft) draft = { NULL };

  if (!file)
    return acuity_refuse (error, _ ("No file was given."));
  if (!acuity_draft_open (&draft, file, error))
    return FALSE;
  if (acuity_passes_export (image, draft.stream, error))
    return acuity_draft_close (&draft, error) && acuity_draft_publish (&draft, error);
  g_prefix_error (error, _ ("Cannot write \"%s\": "), gimp_file_get_utf8_name (file));
  return FALSE;
}

static GimpValueArray *
run (GimpProcedure *procedure, GimpRunMode run_mode, GimpImage *image, GimpDrawable **drawables,
     GimpProcedureConfig *config, gpointer data)
{
  g_autoptr (GFile) file = NULL;
  GError *error = NULL;

  gegl_init (NULL, NULL);
  g_object_get (config, "file", &file, NULL);
  /* Repeating it on another image must not write over the last one's file unasked. */
  if (run_mode != GIMP_RUN_NONINTERACTIVE)
    {
      g_autoptr (GFile) last = file;

      file = ask (image, last);
      if (!file)
        return acuity_procedure_return (procedure, acuity_error_new_cancelled ());
      g_object_set (config, "file", file, NULL);
    }
  export_to (image, file, &error);
  return acuity_procedure_return (procedure, error);
}

GimpProcedure *
acuity_export_passes_procedure (GimpPlugIn *plug_in, const char *name)
{
  GimpProcedure *procedure
      = gimp_image_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);

  acuity_procedure_describe (
      procedure, _ ("_Export Render Passes..."),
      _ ("Write the layers as the passes of an OpenEXR file"),
      _ ("An image from Open Render Passes gets the names, types, attributes and compression of "
         "its file. A filter's result takes the place of the pass that it was made from."));
  gimp_procedure_set_image_types (procedure, "RGB*, GRAY*");
  gimp_procedure_set_sensitivity_mask (procedure, GIMP_PROCEDURE_SENSITIVE_DRAWABLE
                                                      | GIMP_PROCEDURE_SENSITIVE_DRAWABLES
                                                      | GIMP_PROCEDURE_SENSITIVE_NO_DRAWABLES);
  acuity_procedure_add_params (procedure, params);
  return procedure;
}
