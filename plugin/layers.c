#include "plugin/layers.h"

#include "core/error.h"

AcuityRect
acuity_drawable_place (GimpDrawable *drawable)
{
  AcuityRect place
      = { 0, 0, gimp_drawable_get_width (drawable), gimp_drawable_get_height (drawable) };

  gimp_drawable_get_offsets (drawable, &place.x, &place.y);
  return place;
}

AcuityRect
acuity_selected_part (GimpImage *image, AcuityRect place)
{
  const AcuityRect all = { 0, 0, place.width, place.height };
  gboolean has_selection;
  int x[2];
  int y[2];

  gimp_selection_bounds (image, &has_selection, &x[0], &y[0], &x[1], &y[1]);
  return has_selection ? acuity_rect_intersect (all, (AcuityRect){ x[0] - place.x, y[0] - place.y,
                                                                   x[1] - x[0], y[1] - y[0] })
                       : all;
}

gboolean
acuity_drawable_check_colors (GimpDrawable *drawable, GError **error)
{
  g_autofree char *name = gimp_item_get_name (GIMP_ITEM (drawable));

  return !gimp_drawable_is_indexed (drawable)
         || acuity_refuse (error, _ ("\"%s\" has indexed colors. Choose Image > Mode > RGB first."),
                           name);
}

/* Takes `items`. */
static void
add_layers (GimpItem **items, GPtrArray *list)
{
  for (GimpItem **item = items; *item; item++)
    if (GIMP_IS_GROUP_LAYER (*item))
      add_layers (gimp_item_get_children (*item), list);
    else
      g_ptr_array_add (list, *item);
  g_free ((gpointer)items);
}

GPtrArray *
acuity_list_layers (GimpImage *image)
{
  GPtrArray *list = g_ptr_array_new ();

  add_layers ((GimpItem **)gimp_image_get_layers (image), list);
  return list;
}

static void
layer_close (gpointer data)
{
  const AcuityLayer *layer = data;

  if (layer->surface)
    g_object_unref (((const AcuityBufferSurface *)layer->surface)->buffer);
  g_free ((gpointer)layer->surface);
  g_free ((gpointer)layer->name);
}

GArray *
acuity_layers_open (const GPtrArray *drawables)
{
  GArray *layers = g_array_new (FALSE, TRUE, sizeof (AcuityLayer));

  gegl_init (NULL, NULL);
  g_array_set_clear_func (g_array_set_size (layers, drawables->len), layer_close);
  for (guint i = 0; i < drawables->len; i++)
    if (drawables->pdata[i])
      {
        GimpDrawable *drawable = drawables->pdata[i];
        AcuityRect place = acuity_drawable_place (drawable);
        AcuityBufferSurface *own = g_new (AcuityBufferSurface, 1);

        acuity_buffer_surface_init_whole (own, gimp_drawable_get_buffer (drawable), NULL);
        acuity_limit_tile_cache (&own->surface);
        g_array_index (layers, AcuityLayer, i)
            = (AcuityLayer){ &own->surface,
                             own->format,
                             place.x,
                             place.y,
                             !GIMP_IS_LAYER (drawable),
                             gimp_item_get_name (GIMP_ITEM (drawable)) };
      }
  return layers;
}

GimpLayer *
acuity_layer_new (GimpImage *image, const char *name, AcuityRect place)
{
  GimpLayer *layer = gimp_layer_new (
      image, name, place.width, place.height,
      gimp_image_get_base_type (image) == GIMP_GRAY ? GIMP_GRAYA_IMAGE : GIMP_RGBA_IMAGE, 100,
      gimp_image_get_default_new_layer_mode (image));

  gimp_layer_set_offsets (layer, place.x, place.y);
  return layer;
}

char *
acuity_result_name (GimpDrawable *source, const char *title)
{
  g_autofree char *name = gimp_item_get_name (GIMP_ITEM (source));

  return g_strdup_printf ("%s (%s)", name, title);
}

void
acuity_insert_overlay (GimpImage *image, GimpLayer *overlay)
{
  g_autofree GimpLayer **selected = gimp_image_get_selected_layers (image);

  gimp_image_insert_layer (image, overlay, NULL, 0);
  if (selected[0])
    gimp_image_set_selected_layers (image, (const GimpLayer **)selected);
}

void
acuity_item_hide (GimpItem *item)
{
  const gboolean is_locked = gimp_item_get_lock_visibility (item);

  if (is_locked)
    gimp_item_set_lock_visibility (item, FALSE);
  gimp_item_set_visible (item, FALSE);
  if (is_locked)
    gimp_item_set_lock_visibility (item, TRUE);
}

void
acuity_layer_set_bounds (GimpLayer *layer, AcuityRect place)
{
  int x;
  int y;

  gimp_drawable_get_offsets (GIMP_DRAWABLE (layer), &x, &y);
  gimp_layer_resize (layer, place.width, place.height, x - place.x, y - place.y);
}
