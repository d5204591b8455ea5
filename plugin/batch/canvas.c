#include "plugin/batch/canvas.h"

#include "plugin/layers.h"

/* What a GIF does with a frame before the next. */
enum
{
  DISPOSAL_WIPE = 2,
  DISPOSAL_UNDO = 3,
};

GimpImage *
acuity_image_new_like (GimpImage *model)
{
  GimpImage *image = gimp_image_new_with_precision (
      gimp_image_get_width (model), gimp_image_get_height (model), gimp_image_get_base_type (model),
      gimp_image_get_precision (model));
  g_autoptr (GimpColorProfile) profile = gimp_image_get_color_profile (model);

  gimp_image_undo_disable (image);
  gimp_image_set_color_profile (image, profile);
  return image;
}

GimpLayer *
acuity_copy_to_top (GimpLayer *layer, GimpImage *image)
{
  GimpLayer *copy = gimp_layer_new_from_drawable (GIMP_DRAWABLE (layer), image);

  gimp_image_insert_layer (image, copy, NULL, 0);
  return copy;
}

void
acuity_keep_only (GimpImage *image, GimpLayer *layer)
{
  g_autofree GimpLayer **layers = NULL;

  if (layer)
    gimp_image_reorder_item (image, GIMP_ITEM (layer), NULL, 0);
  layers = gimp_image_get_layers (image);
  for (GimpLayer **other = layers; *other; other++)
    if (*other != layer && gimp_item_is_valid (GIMP_ITEM (*other)))
      gimp_image_remove_layer (image, *other);
}

static gboolean
is_opaque (GimpDrawable *drawable)
{
  const double below_top_bin = 0.998;
  double unused;
  double count = 1;

  gimp_drawable_histogram (drawable, GIMP_HISTOGRAM_ALPHA, 0, below_top_bin, &unused, &unused,
                           &unused, &unused, &count, &unused);
  return count == 0;
}

void
acuity_drop_idle_alpha (GimpLayer *layer)
{
  if (gimp_drawable_has_alpha (GIMP_DRAWABLE (layer)) && is_opaque (GIMP_DRAWABLE (layer)))
    gimp_layer_flatten (layer);
}

/* ---- Layers as they show ---- */

static gboolean
shows_its_pixels (GimpLayer *layer)
{
  g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters (GIMP_DRAWABLE (layer));

  return G_OBJECT_TYPE (layer) == GIMP_TYPE_LAYER && !filters[0] && !gimp_layer_get_mask (layer)
         && gimp_layer_get_opacity (layer) == 100;
}

static gboolean
fills_canvas (GimpLayer *layer, GimpImage *image)
{
  const AcuityRect place = acuity_drawable_place (GIMP_DRAWABLE (layer));

  return place.x == 0 && place.y == 0 && place.width == gimp_image_get_width (image)
         && place.height == gimp_image_get_height (image);
}

static gboolean
is_shown (GimpItem *item)
{
  while (item && gimp_item_get_visible (item))
    item = gimp_item_get_parent (item);
  return item == NULL;
}

static GimpLayer *
add_projection (GimpImage *image)
{
  g_autofree GimpChannel **channels = gimp_image_get_channels (image);
  GimpLayer *layer;

  /* A saved selection would tint it. */
  for (GimpChannel **channel = channels; *channel; channel++)
    gimp_item_set_visible (GIMP_ITEM (*channel), FALSE);
  layer = gimp_layer_new_from_visible (image, image, NULL);
  gimp_image_insert_layer (image, layer, NULL, 0);
  gimp_image_reorder_item (image, GIMP_ITEM (layer), NULL, 0);
  acuity_drop_idle_alpha (layer);
  return layer;
}

static void
unlock (GimpLayer *layer)
{
  gimp_item_set_lock_content (GIMP_ITEM (layer), FALSE);
  gimp_item_set_lock_position (GIMP_ITEM (layer), FALSE);
  gimp_layer_set_lock_alpha (layer, FALSE);
}

GimpLayer *
acuity_merge_as_shown (GimpImage *image)
{
  g_autoptr (GPtrArray) layers = acuity_list_layers (image);
  GimpLayer *layer = NULL;

  for (guint i = 0; i < layers->len && !layer; i++)
    if (is_shown (layers->pdata[i]))
      layer = layers->pdata[i];
  if (!layer)
    return NULL;
  /* A plain one stays, and so do the colors under its transparent pixels. */
  if (layers->len > 1 || gimp_item_get_parent (GIMP_ITEM (layer)) || !shows_its_pixels (layer)
      || !fills_canvas (layer, image))
    layer = add_projection (image);
  acuity_keep_only (image, layer);
  unlock (layer);
  return layer;
}

GimpLayer *
acuity_settle_layer (GimpImage *image, GimpLayer *layer)
{
  g_autoptr (GPtrArray) layers = acuity_list_layers (image);
  g_autofree char *name = gimp_item_get_name (GIMP_ITEM (layer));

  gimp_image_reorder_item (image, GIMP_ITEM (layer), NULL, 0);
  for (guint i = 0; i < layers->len; i++)
    gimp_item_set_visible (layers->pdata[i], layers->pdata[i] == layer);
  if (!shows_its_pixels (layer))
    {
      GimpLayer *old = layer;

      layer = add_projection (image);
      gimp_image_remove_layer (image, old);
      gimp_item_set_name (GIMP_ITEM (layer), name); /* The guides are found by it. */
    }
  unlock (layer);
  return layer;
}

/* ---- Animations ---- */

static void
paint_patch (GeglBuffer *screen, GimpLayer *patch, const GeglRectangle *place)
{
  const Babl *format = gegl_buffer_get_format (screen);
  g_autoptr (GeglBuffer) source = gimp_drawable_get_buffer (GIMP_DRAWABLE (patch));
  const gsize size = (gsize)4 * place->width * place->height;
  g_autofree guint8 *over = g_malloc (size);
  g_autofree guint8 *under = g_malloc (size);

  gegl_buffer_get (source, NULL, 1, format, over, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  gegl_buffer_get (screen, place, 1, format, under, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  for (gsize i = 0; i < size; i += 4)
    if (over[i + 3])
      memcpy (under + i, over + i, 4);
  gegl_buffer_set (screen, place, 0, format, under, GEGL_AUTO_ROWSTRIDE);
}

static void
add_frame (GimpImage *image, GeglBuffer *screen)
{
  GimpLayer *frame = acuity_layer_new (
      image, NULL,
      (AcuityRect){ 0, 0, gimp_image_get_width (image), gimp_image_get_height (image) });
  GeglBuffer *pixels = gimp_drawable_get_buffer (GIMP_DRAWABLE (frame));

  gegl_buffer_copy (screen, NULL, GEGL_ABYSS_NONE, pixels, NULL);
  g_object_unref (pixels);
  gimp_image_insert_layer (image, frame, NULL, 0);
  acuity_drop_idle_alpha (frame);
}

void
acuity_complete_frames (GimpImage *image, const GArray *timings)
{
  g_autofree GimpLayer **patches = gimp_image_get_layers (image);
  g_autoptr (GeglBuffer) screen = gegl_buffer_new (
      GEGL_RECTANGLE (0, 0, gimp_image_get_width (image), gimp_image_get_height (image)),
      babl_format ("R'G'B'A u8"));

  for (guint i = 0; i < timings->len; i++)
    {
      GimpLayer *patch = patches[timings->len - 1 - i];
      const AcuityRect at = acuity_drawable_place (GIMP_DRAWABLE (patch));
      const GeglRectangle place = { at.x, at.y, at.width, at.height };
      const int disposal = g_array_index (timings, AcuityTiming, i).disposal;
      g_autoptr (GeglBuffer) before = gegl_buffer_dup (screen);

      paint_patch (screen, patch, &place);
      add_frame (image, screen);
      gimp_image_remove_layer (image, patch);
      if (disposal == DISPOSAL_WIPE)
        gegl_buffer_clear (screen, &place);
      else if (disposal == DISPOSAL_UNDO)
        g_set_object (&screen, before);
    }
}
