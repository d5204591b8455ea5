#include "plugin/shown.h"

/* Those that are switched on. */
static GPtrArray *
list_live_filters (GimpDrawable *drawable)
{
  g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters (drawable);
  GPtrArray *list = g_ptr_array_new ();

  for (GimpDrawableFilter **filter = filters; filter && *filter; filter++)
    if (gimp_drawable_filter_get_visible (*filter))
      g_ptr_array_add (list, *filter);
  return list;
}

/* GIMP cannot list the filters of a layer under a floating selection, but those of its copy. */
gboolean
acuity_has_live_filters (GimpDrawable *drawable)
{
  g_autoptr (GPtrArray) filters = NULL;
  GimpLayer *copy = NULL;

  if (!GIMP_IS_LAYER (drawable))
    return FALSE;
  if (gimp_image_floating_sel_attached_to (gimp_item_get_image (GIMP_ITEM (drawable))) == drawable)
    copy = gimp_layer_copy (GIMP_LAYER (drawable));
  filters = list_live_filters (copy ? GIMP_DRAWABLE (copy) : drawable);
  if (copy)
    gimp_item_delete (GIMP_ITEM (copy));
  return filters->len > 0;
}

/* By name, since the plug-in may be built with GIMP 3.0. The procedures of these names cannot be
 * run instead: libgimp makes no property for their argument. */
static gboolean
call_on_layer (const char *name, GimpLayer *layer)
{
  GModule *program = g_module_open (NULL, 0);
  gboolean (*function) (GimpLayer *);
  const gboolean answer
      = g_module_symbol (program, name, (gpointer *)&function) && function (layer);

  g_module_close (program);
  return answer;
}

void
acuity_layer_rasterize (GimpLayer *layer)
{
  const GType kind = g_type_from_name ("GimpRasterizable");

  if (kind && G_TYPE_CHECK_INSTANCE_TYPE (layer, kind)
      && !call_on_layer ("gimp_rasterizable_is_rasterized", layer))
    call_on_layer ("gimp_rasterizable_rasterize", layer);
}

static void
copy_pixels (GimpDrawable *from, GimpDrawable *to)
{
  g_autoptr (GeglBuffer) source = gimp_drawable_get_buffer (from);
  g_autoptr (GeglBuffer) sink = gimp_drawable_get_buffer (to);

  gegl_buffer_copy (source, NULL, GEGL_ABYSS_NONE, sink, NULL);
}

/* GIMP 3.0's own merging drops the filters that are switched off, and misplaces a layer that grows.
 * Resizing hands the old pixels to the undo step, and leaves a buffer that may be written to. */
void
acuity_layer_bake (GimpLayer *layer, GimpDrawable *from)
{
  g_autoptr (GPtrArray) filters = list_live_filters (GIMP_DRAWABLE (layer));
  const AcuityRect place = acuity_drawable_place (from);
  const gboolean is_pinned = gimp_item_get_lock_position (GIMP_ITEM (layer));

  for (guint i = 0; i < filters->len; i++)
    gimp_drawable_filter_delete (filters->pdata[i]);
  acuity_layer_rasterize (layer);
  if (gimp_drawable_has_alpha (from))
    gimp_layer_add_alpha (layer);
  gimp_item_set_lock_position (GIMP_ITEM (layer), FALSE);
  acuity_layer_set_bounds (layer, (AcuityRect){ place.x, place.y, place.width + 1, place.height });
  acuity_layer_set_bounds (layer, place);
  gimp_item_set_lock_position (GIMP_ITEM (layer), is_pinned);
  gegl_init (NULL, NULL);
  copy_pixels (from, GIMP_DRAWABLE (layer));
  gimp_drawable_update (GIMP_DRAWABLE (layer), 0, 0, place.width, place.height);
}

/* Into an image of its own that is like the layer's, since merging leaves an undo step. */
static GimpLayer *
copy_away (GimpDrawable *drawable)
{
  GimpImage *model = gimp_item_get_image (GIMP_ITEM (drawable));
  GimpImage *image = gimp_image_new_with_precision (
      gimp_image_get_width (model), gimp_image_get_height (model), gimp_image_get_base_type (model),
      gimp_image_get_precision (model));
  g_autoptr (GimpColorProfile) profile = gimp_image_get_color_profile (model);
  GimpLayer *copy;

  gimp_image_undo_disable (image);
  if (profile)
    gimp_image_set_color_profile (image, profile);
  if (gimp_drawable_is_indexed (drawable))
    gimp_image_set_palette (image, gimp_image_get_palette (model));
  copy = gimp_layer_new_from_drawable (drawable, image);
  gimp_image_insert_layer (image, copy, NULL, 0);
  gimp_item_set_lock_content (GIMP_ITEM (copy), FALSE);
  acuity_layer_rasterize (copy);
  return copy;
}

static void
delete_copy (gpointer copy)
{
  gimp_image_delete (gimp_item_get_image (copy));
}

static gboolean
makes_transparency (GimpDrawable *drawable)
{
  g_autoptr (GPtrArray) filters = list_live_filters (drawable);
  gboolean found = FALSE;

  gegl_init (NULL, NULL);
  for (guint i = 0; i < filters->len; i++)
    {
      g_autofree char *operation = gimp_drawable_filter_get_operation_name (filters->pdata[i]);

      found |= gegl_has_operation (operation)
               && g_strcmp0 (gegl_operation_get_key (operation, "needs-alpha"), "true") == 0;
    }
  return found;
}

static GimpLayer *
merge_copy (GimpDrawable *drawable, gboolean with_alpha)
{
  GimpLayer *copy = copy_away (drawable);

  if (GIMP_IS_GROUP_LAYER (copy))
    return gimp_group_layer_merge (GIMP_GROUP_LAYER (copy));
  if (with_alpha || makes_transparency (GIMP_DRAWABLE (copy)))
    gimp_layer_add_alpha (copy);
  gimp_drawable_merge_filters (GIMP_DRAWABLE (copy));
  return copy;
}

static gboolean
have_one_place (GimpDrawable *one, GimpDrawable *other)
{
  const AcuityRect places[] = { acuity_drawable_place (one), acuity_drawable_place (other) };

  return memcmp (&places[0], &places[1], sizeof *places) == 0;
}

/* That part of a layer that is alone in its image, as a new one there. It spoils the first. */
static GimpLayer *
render_part (GimpLayer *layer, AcuityRect part)
{
  GimpImage *image = gimp_item_get_image (GIMP_ITEM (layer));
  GimpLayer *rendered;

  if (gimp_layer_get_mask (layer))
    gimp_layer_remove_mask (layer, GIMP_MASK_DISCARD);
  gimp_layer_set_mode (layer, GIMP_LAYER_MODE_NORMAL);
  gimp_layer_set_opacity (layer, 100);
  gimp_item_set_lock_visibility (GIMP_ITEM (layer), FALSE);
  gimp_item_set_visible (GIMP_ITEM (layer), TRUE);
  gimp_image_resize (image, part.width, part.height, -part.x, -part.y);
  rendered = gimp_layer_new_from_visible (image, image, NULL);
  gimp_image_insert_layer (image, rendered, NULL, 0);
  gimp_layer_set_offsets (rendered, part.x, part.y);
  return rendered;
}

/* For filters that change the layer's bounds. GIMP 3.0 then has the size of what it merged, and
 * draws it in the right place, but does not say which that is: it may have grown on either side. */
static GimpLayer *
copy_regrown (GimpDrawable *drawable, AcuityRect merged, gboolean may_grow)
{
  AcuityRect place = acuity_drawable_place (drawable);
  const int wider = may_grow ? MAX (merged.width - place.width, 0) : 0;
  const int higher = may_grow ? MAX (merged.height - place.height, 0) : 0;
  GimpLayer *rendered;
  GimpLayer *copy;

  place = (AcuityRect){ place.x - wider, place.y - higher, place.width + 2 * wider,
                        place.height + 2 * higher };
  rendered = render_part (merge_copy (drawable, TRUE), place);
  copy = GIMP_IS_GROUP_LAYER (drawable) ? merge_copy (drawable, TRUE) : copy_away (drawable);
  acuity_layer_bake (copy, GIMP_DRAWABLE (rendered));
  delete_copy (rendered);
  return copy;
}

static gboolean
is_masked (GimpDrawable *drawable)
{
  return GIMP_IS_LAYER (drawable) && gimp_layer_get_mask (GIMP_LAYER (drawable))
         && gimp_layer_get_apply_mask (GIMP_LAYER (drawable));
}

/* GIMP shows nothing of a layer outside its mask. */
static GimpLayer *
copy_as_shown (GimpDrawable *drawable)
{
  GimpLayer *copy = merge_copy (drawable, FALSE);
  const AcuityRect merged = acuity_drawable_place (GIMP_DRAWABLE (copy));

  if (have_one_place (drawable, GIMP_DRAWABLE (copy)))
    return copy;
  delete_copy (copy);
  return copy_regrown (drawable, merged, !is_masked (drawable));
}

struct AcuityShown
{
  GHashTable *whole, *cropped, *masked; /* The copies, by their layers. */
};

AcuityShown *
acuity_shown_new (void)
{
  return g_memdup2 (&(AcuityShown){ g_hash_table_new_full (NULL, NULL, NULL, delete_copy),
                                    g_hash_table_new_full (NULL, NULL, NULL, delete_copy),
                                    g_hash_table_new_full (NULL, NULL, NULL, delete_copy) },
                    sizeof (AcuityShown));
}

void
acuity_shown_free (AcuityShown *shown)
{
  g_hash_table_unref (shown->whole);
  g_hash_table_unref (shown->cropped);
  g_hash_table_unref (shown->masked);
  g_free (shown);
}

static GimpDrawable *
keep (GHashTable *copies, GimpDrawable *drawable, GimpLayer *copy)
{
  g_autofree char *name = gimp_item_get_name (GIMP_ITEM (drawable));

  gimp_item_set_name (GIMP_ITEM (copy), name);
  g_hash_table_insert (copies, drawable, copy);
  return GIMP_DRAWABLE (copy);
}

GimpDrawable *
acuity_shown_get (AcuityShown *shown, GimpDrawable *drawable, gboolean may_grow)
{
  GimpDrawable *whole = g_hash_table_lookup (shown->whole, drawable);
  GimpLayer *cropped = g_hash_table_lookup (shown->cropped, drawable);

  if (!whole && !acuity_has_live_filters (drawable))
    return drawable;
  if (!whole)
    whole = keep (shown->whole, drawable, copy_as_shown (drawable));
  if (may_grow || have_one_place (whole, drawable))
    return whole;
  if (cropped)
    return GIMP_DRAWABLE (cropped);
  cropped = copy_away (whole);
  gimp_item_set_lock_position (GIMP_ITEM (cropped), FALSE);
  acuity_layer_set_bounds (cropped, acuity_drawable_place (drawable));
  return keep (shown->cropped, drawable, cropped);
}

GimpDrawable *
acuity_shown_get_masked (AcuityShown *shown, GimpDrawable *drawable)
{
  GimpDrawable *unmasked = acuity_shown_get (shown, drawable, FALSE);
  GimpLayer *masked = g_hash_table_lookup (shown->masked, drawable);

  if (masked || !is_masked (unmasked))
    return masked ? GIMP_DRAWABLE (masked) : unmasked;
  masked = merge_copy (unmasked, TRUE);
  gimp_layer_add_alpha (masked);
  gimp_layer_remove_mask (masked, GIMP_MASK_APPLY);
  return keep (shown->masked, drawable, masked);
}
