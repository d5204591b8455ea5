/* Only the colours and their guides go through GIMP. All else is copied from file to file. */
#include "plugin/render/frames.h"

#include "core/error.h"
#include "core/filters/render/roles.h"
#include "plugin/layers.h"
#include "plugin/render/light.h"
#include "plugin/render/passes.h"

/* The colours stay in view of the search for guides, which tells view layers by them. */
static gboolean *
choose_passes (const char *const *names, const GArray *colors, gboolean uses_guides)
{
  gboolean *wanted = g_new0 (gboolean, g_strv_length ((char **)names));

  for (int i = 0; uses_guides && names[i]; i++)
    wanted[i] = acuity_role_of (names[i]) <= ACUITY_ROLE_COLOR;
  for (guint i = 0; i < colors->len; i++)
    wanted[g_array_index (colors, int, i)] = TRUE;
  return wanted;
}

static gboolean
run (GimpProcedure *procedure, GimpProcedureConfig *config, GimpLayer *layer, GError **error)
{
  GimpValueArray *results;
  gboolean ok;

  g_object_set (config, "run-mode", GIMP_RUN_NONINTERACTIVE, "image",
                gimp_item_get_image (GIMP_ITEM (layer)), "drawables",
                (GimpLayer *[]){ layer, NULL }, "output", "replace", NULL);
  results = gimp_procedure_run_config (procedure, config);
  ok = GIMP_VALUES_GET_ENUM (results, 0) == GIMP_PDB_SUCCESS
       || acuity_refuse (error, "%s",
                         gimp_value_array_length (results) > 1
                                 && G_VALUE_HOLDS_STRING (gimp_value_array_index (results, 1))
                             ? GIMP_VALUES_GET_STRING (results, 1)
                             : gimp_pdb_get_last_error (gimp_get_pdb ()));
  gimp_value_array_unref (results);
  return ok;
}

/* A layer holds every part's window, but a filter's border is that of its own. */
static void
crop_to_part (GimpLayer *layer, const AcuityExr *exr, int pass)
{
  AcuityRect own = g_array_index (exr->passes, AcuityExrPass, pass).window;

  gimp_layer_resize (layer, own.width, own.height, exr->window.x - own.x, exr->window.y - own.y);
}

static gboolean
write_frame (const AcuityExr *exr, const GArray *colors, GimpLayer *const *layers, const char *path,
             int bits, GError **error)
{
  g_autofree const char **names = acuity_exr_list_names (exr);
  g_autofree AcuityLight *lights = g_new0 (AcuityLight, colors->len);
  g_autofree AcuityExrLayer *results = g_new (AcuityExrLayer, colors->len);
  AcuityJob job = ACUITY_JOB_INIT (acuity_thread_count ());
  gboolean ok;

  for (guint i = 0; i < colors->len; i++)
    {
      int pass = g_array_index (colors, int, i);

      acuity_light_open (&lights[i], layers[pass], NULL);
      results[i] = (AcuityExrLayer){ &lights[i].surface,
                                     acuity_drawable_place (GIMP_DRAWABLE (layers[pass])),
                                     acuity_find_shown (names, pass) };
    }
  ok = acuity_exr_write (
      path, &(AcuityExrPicture){ exr, results, (int)colors->len, exr->width, exr->height, bits },
      &job, error);
  for (guint i = 0; i < colors->len; i++)
    acuity_light_clear (&lights[i]);
  return ok;
}

gboolean
acuity_frame_filter (GimpProcedure *procedure, GimpProcedureConfig *config, gboolean uses_guides,
                     const char *input, const char *output_path, int bits, GError **error)
{
  g_autoptr (AcuityExr) exr = acuity_exr_open (input, error);

  if (!exr)
    return FALSE;

  g_autofree const char **names = acuity_exr_list_names (exr);
  g_autoptr (GArray) colors = acuity_list_colors (names, uses_guides);
  g_autofree gboolean *wanted = choose_passes (names, colors, uses_guides);
  g_autofree GimpLayer **layers = g_new0 (GimpLayer *, exr->passes->len);
  GimpImage *image = acuity_passes_load (exr, wanted, layers, error);
  gboolean ok = image != NULL;

  for (guint i = 0; ok && i < colors->len; i++)
    {
      int pass = g_array_index (colors, int, i);

      if (!uses_guides)
        crop_to_part (layers[pass], exr, pass);
      ok = run (procedure, config, layers[pass], error);
    }
  if (ok && !write_frame (exr, colors, layers, output_path, bits, error))
    {
      g_prefix_error (error, "%s ", _ ("Cannot write the result:"));
      ok = FALSE;
    }
  g_clear_pointer (&image, gimp_image_delete);
  return ok;
}
