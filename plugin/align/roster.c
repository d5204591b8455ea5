#include "plugin/align/roster.h"

#include "core/error.h"
#include "plugin/layers.h"

static gboolean
check (GimpDrawable *drawable, const GPtrArray *in_image, GError **error)
{
  g_autofree char *name = gimp_item_get_name (GIMP_ITEM (drawable));

  if (!GIMP_IS_LAYER (drawable) || gimp_layer_is_floating_sel (GIMP_LAYER (drawable)))
    return acuity_refuse (
        error, _ ("\"%s\" is a mask, a channel or a floating selection. Select layers."), name);
  if (GIMP_IS_GROUP_LAYER (drawable))
    return acuity_refuse (
        error, _ ("\"%s\" is a layer group, which has no pixels of its own. Select its layers."),
        name);
  if (!acuity_drawable_check_colors (drawable, error))
    return FALSE;
  if (!g_ptr_array_find ((GPtrArray *)in_image, drawable, NULL))
    return acuity_refuse (error, _ ("\"%s\" is not a layer of this image."), name);
  if ((double)gimp_drawable_get_width (drawable) * gimp_drawable_get_height (drawable)
      > ACUITY_ALIGN_MAX_MEGAPIXELS * 1e6)
    return acuity_refuse (error, _ ("\"%s\" is too large: the limit is %d megapixels."), name,
                          ACUITY_ALIGN_MAX_MEGAPIXELS);
  return TRUE;
}

gboolean
acuity_roster_init (AcuityRoster *roster, GimpImage *image, GimpDrawable **drawables,
                    GimpLayer *reference, GError **error)
{
  g_autoptr (GPtrArray) in_image = acuity_list_layers (image);
  g_autoptr (GHashTable) chosen = g_hash_table_new (NULL, NULL);
  guint count;

  for (GimpDrawable **drawable = drawables; drawable && *drawable; drawable++)
    g_hash_table_add (chosen, *drawable);
  if (reference)
    g_hash_table_add (chosen, reference);
  count = g_hash_table_size (chosen);
  if (count > ACUITY_ALIGN_MAX_FRAMES)
    return acuity_refuse (error, _ ("Up to %d layers are aligned at once."),
                          ACUITY_ALIGN_MAX_FRAMES);

  for (GimpDrawable **drawable = drawables; drawable && *drawable; drawable++)
    if (!check (*drawable, in_image, error))
      return FALSE;
  if (reference && !check (GIMP_DRAWABLE (reference), in_image, error))
    return FALSE;
  if (count < 2)
    return acuity_refuse (error, _ ("Select two or more layers: in the Layers dialog, click the "
                                    "first and Shift-click the last."));

  *roster = (AcuityRoster){ image, 0, g_new0 (GimpLayer *, count + 1), g_new (AcuityRect, count) };
  for (guint i = 0; i < in_image->len; i++)
    if (g_hash_table_contains (chosen, in_image->pdata[i]))
      {
        roster->places[roster->count] = acuity_drawable_place (in_image->pdata[i]);
        roster->layers[roster->count++] = in_image->pdata[i];
      }
  return TRUE;
}

void
acuity_roster_clear (AcuityRoster *roster)
{
  g_free ((gpointer)roster->layers);
  g_free (roster->places);
}

int
acuity_roster_find (const AcuityRoster *roster, gconstpointer layer)
{
  for (int i = 0; i < roster->count; i++)
    if (roster->layers[i] == layer)
      return i;
  return -1;
}

GimpItem *
acuity_find_move_lock (GimpLayer *layer)
{
  GimpItem *mask = GIMP_ITEM (gimp_layer_get_mask (layer));
  GimpItem *item = GIMP_ITEM (layer);

  if (mask && gimp_item_get_lock_content (mask))
    return mask;
  while (item && !gimp_item_get_lock_content (item) && !gimp_item_get_lock_position (item))
    item = gimp_item_get_parent (item);
  return item;
}
