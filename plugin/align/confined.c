#include "plugin/align/confined.h"

#define BAND_ROWS 64

/* They are of one size. */
static gboolean
have_same_pixels (GimpDrawable *first, GimpDrawable *second)
{
  g_autoptr (GeglBuffer) one = gimp_drawable_get_buffer (first);
  g_autoptr (GeglBuffer) other = gimp_drawable_get_buffer (second);
  const Babl *format = gegl_buffer_get_format (one);
  const int width = gegl_buffer_get_width (one);
  const gsize bytes = (gsize)width * babl_format_get_bytes_per_pixel (format);
  g_autofree guint8 *rows = g_malloc_n (2, bytes);

  acuity_set_tile_cache ((guint64)4 * BAND_ROWS * bytes + (16 << 20));
  for (int y = 0; y < gegl_buffer_get_height (one); y++)
    {
      const GeglRectangle row = { 0, y, width, 1 };

      gegl_buffer_get (one, &row, 1, format, rows, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
      gegl_buffer_get (other, &row, 1, format, rows + bytes, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
      if (memcmp (rows, rows + bytes, bytes) != 0)
        return FALSE;
    }
  return TRUE;
}

/* No selection reaches to the left of the canvas. */
gboolean
acuity_has_confined_filters (GimpLayer *layer, AcuityShown *shown)
{
  GimpDrawable *here = acuity_shown_get (shown, GIMP_DRAWABLE (layer), FALSE);
  g_autoptr (AcuityShown) elsewhere = NULL;
  GimpLayer *copy;
  gboolean is_same;

  if (here == GIMP_DRAWABLE (layer))
    return FALSE;
  gegl_init (NULL, NULL);
  elsewhere = acuity_shown_new ();
  copy = gimp_layer_copy (layer);
  gimp_item_set_lock_position (GIMP_ITEM (copy), FALSE);
  gimp_layer_set_offsets (copy, -gimp_drawable_get_width (here), 0);
  is_same = have_same_pixels (here, acuity_shown_get (elsewhere, GIMP_DRAWABLE (copy), FALSE));
  gimp_item_delete (GIMP_ITEM (copy));
  return !is_same;
}
