/* The floor for any plug-in: one that reads a layer in its own format and writes it back. */
#include <libgimp/gimp.h>

#define NAME "plug-in-bench-copy"

struct _BenchCopy
{
  GimpPlugIn parent_instance;
};

G_DECLARE_FINAL_TYPE (BenchCopy, bench_copy, BENCH, COPY, GimpPlugIn)
G_DEFINE_TYPE (BenchCopy, bench_copy, GIMP_TYPE_PLUG_IN)

static void
copy_to_shadow (GimpDrawable *drawable)
{
  g_autoptr (GeglBuffer) from = gimp_drawable_get_buffer (drawable);
  g_autoptr (GeglBuffer) to = gimp_drawable_get_shadow_buffer (drawable);
  GeglRectangle band = { 0, 0, gegl_buffer_get_width (from), (int)gimp_tile_height () };
  g_autofree guint8 *pixels
      = g_malloc_n ((gsize)band.width * band.height, gimp_drawable_get_bpp (drawable));

  for (; band.y < gegl_buffer_get_height (from); band.y += band.height)
    {
      gegl_buffer_get (from, &band, 1.0, NULL, pixels, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
      gegl_buffer_set (to, &band, 0, NULL, pixels, GEGL_AUTO_ROWSTRIDE);
    }
}

static GimpValueArray *
run (GimpProcedure *procedure, GimpRunMode run_mode, GimpImage *image, GimpDrawable **drawables,
     GimpProcedureConfig *config, gpointer data)
{
  gegl_init (NULL, NULL);
  copy_to_shadow (drawables[0]);
  gimp_drawable_merge_shadow (drawables[0], TRUE);
  gimp_drawable_update (drawables[0], 0, 0, -1, -1);
  return gimp_procedure_new_return_values (procedure, GIMP_PDB_SUCCESS, NULL);
}

static GList *
query_procedures (GimpPlugIn *plug_in)
{
  return g_list_append (NULL, g_strdup (NAME));
}

static GimpProcedure *
create_procedure (GimpPlugIn *plug_in, const char *name)
{
  return gimp_image_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);
}

static void
bench_copy_class_init (BenchCopyClass *class)
{
  GIMP_PLUG_IN_CLASS (class)->query_procedures = query_procedures;
  GIMP_PLUG_IN_CLASS (class)->create_procedure = create_procedure;
  GIMP_PLUG_IN_CLASS (class)->set_i18n = NULL;
}

static void
bench_copy_init (BenchCopy *self)
{
}

GIMP_MAIN (bench_copy_get_type ())
