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
has_color (const AcuityFrame *frame, int pass)
{
  for (guint i = 0; i < frame->colors->len; i++)
    if (g_array_index (frame->colors, int, i) == pass)
      return TRUE;
  return FALSE;
}

gboolean
acuity_frame_open (AcuityFrame *frame, const AcuityFrameOrder *order, const char *path,
                   GError **error)
{
  g_autofree const char **names = NULL;

  frame->exr = acuity_exr_open (path, error);
  if (!frame->exr)
    return FALSE;
  names = acuity_exr_list_names (frame->exr);
  frame->colors = acuity_list_colors (names, order->uses_guides);
  for (int i = 1; order->takes_light_passes && names[i]; i++)
    if (acuity_is_light_pass (names[i]) && !has_color (frame, i))
      g_array_append_val (frame->colors, i);
  return TRUE;
}

gboolean
acuity_frame_filter (AcuityFrame *frame, const AcuityFrameOrder *order, GError **error)
{
  g_autofree const char **names = acuity_exr_list_names (frame->exr);
  g_autofree gboolean *wanted = choose_passes (names, frame->colors, order->uses_guides);
  gboolean ok;

  frame->layers = g_new0 (GimpLayer *, frame->exr->passes->len);
  frame->image = acuity_passes_load (frame->exr, wanted, frame->layers, error);
  ok = frame->image != NULL;
  for (guint i = 0; ok && i < frame->colors->len; i++)
    {
      int pass = g_array_index (frame->colors, int, i);

      if (!order->uses_guides)
        crop_to_part (frame->layers[pass], frame->exr, pass);
      ok = run (order->procedure, order->config, frame->layers[pass], error);
    }
  return ok;
}

gboolean
acuity_frame_write (const AcuityFrame *frame, const AcuitySurface *results, FILE *stream, int bits,
                    GError **error)
{
  const AcuityExr *exr = frame->exr;
  const guint count = frame->colors->len;
  g_autofree const char **names = acuity_exr_list_names (exr);
  g_autofree AcuityLight *lights = g_new0 (AcuityLight, count);
  g_autofree AcuityExrLayer *layers = g_new (AcuityExrLayer, count);
  AcuityJob job = ACUITY_JOB_INIT (acuity_thread_count ());
  gboolean ok;

  for (guint i = 0; i < count; i++)
    {
      int pass = g_array_index (frame->colors, int, i);

      layers[i] = (AcuityExrLayer){ results ? &results[i] : &lights[i].surface, exr->window,
                                    acuity_find_shown (names, pass) };
      if (!results)
        {
          acuity_light_open (&lights[i], frame->layers[pass], NULL);
          layers[i].place = acuity_drawable_place (GIMP_DRAWABLE (frame->layers[pass]));
        }
    }
  ok = acuity_exr_write (
      stream, &(AcuityExrPicture){ exr, layers, (int)count, exr->width, exr->height, bits }, &job,
      error);
  if (!ok)
    g_prefix_error (error, "%s ", _ ("Cannot write the result:"));
  for (guint i = 0; i < count; i++)
    acuity_light_clear (&lights[i]);
  return ok;
}

void
acuity_frame_clear (AcuityFrame *frame)
{
  g_clear_pointer (&frame->image, gimp_image_delete);
  g_clear_pointer (&frame->exr, acuity_exr_close);
  g_clear_pointer (&frame->colors, g_array_unref);
  g_free ((gpointer)g_steal_pointer (&frame->layers));
}
