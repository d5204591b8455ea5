#include "plugin/stack/groups.h"

#include "plugin/shown.h"

struct AcuityStage
{
  GimpImage *image;
  GHashTable *twins; /* For each layer and group of the original, its copy. */
};

gboolean
acuity_is_shaped_by_groups (GimpLayer *layer)
{
  while ((layer = GIMP_LAYER (gimp_item_get_parent (GIMP_ITEM (layer)))))
    if ((gimp_layer_get_mask (layer) && gimp_layer_get_apply_mask (layer))
        || acuity_has_live_filters (GIMP_DRAWABLE (layer)))
      return TRUE;
  return FALSE;
}

/* Takes both lists. */
static void
pair_and_hide (AcuityStage *stage, GimpItem **originals, GimpItem **copies)
{
  for (int i = 0; originals[i] && copies[i]; i++)
    {
      g_hash_table_insert (stage->twins, originals[i], copies[i]);
      gimp_item_set_lock_visibility (copies[i], FALSE);
      gimp_item_set_visible (copies[i], FALSE);
      if (gimp_item_is_group (copies[i]))
        pair_and_hide (stage, gimp_item_get_children (originals[i]),
                       gimp_item_get_children (copies[i]));
    }
  g_free ((gpointer)originals);
  g_free ((gpointer)copies);
}

/* The copy shares its pixels with the image. */
AcuityStage *
acuity_stage_new (GimpImage *image)
{
  const gboolean is_grey = gimp_image_get_base_type (image) == GIMP_GRAY;
  AcuityStage *stage = g_new (AcuityStage, 1);
  g_autofree GimpChannel **channels = NULL;

  *stage = (AcuityStage){ gimp_image_duplicate (image), g_hash_table_new (NULL, NULL) };
  gimp_image_undo_disable (stage->image);
  pair_and_hide (stage, (GimpItem **)gimp_image_get_layers (image),
                 (GimpItem **)gimp_image_get_layers (stage->image));
  channels = gimp_image_get_channels (stage->image);
  for (GimpChannel **channel = channels; *channel; channel++)
    gimp_image_remove_channel (stage->image, *channel);
  for (int i = GIMP_CHANNEL_RED; i <= GIMP_CHANNEL_BLUE; i++)
    gimp_image_set_component_visible (stage->image, is_grey ? GIMP_CHANNEL_GRAY : i, TRUE);
  gimp_image_set_component_visible (stage->image, GIMP_CHANNEL_ALPHA, TRUE);
  return stage;
}

void
acuity_stage_free (AcuityStage *stage)
{
  gimp_image_delete (stage->image);
  g_hash_table_unref (stage->twins);
  g_free (stage);
}

static void
show_plainly (GimpLayer *layer)
{
  gimp_item_set_visible (GIMP_ITEM (layer), TRUE);
  gimp_layer_set_opacity (layer, 100);
  gimp_layer_set_mode (layer, GIMP_LAYER_MODE_NORMAL);
  gimp_layer_set_composite_mode (layer, GIMP_LAYER_COMPOSITE_AUTO);
  if (gimp_layer_get_mask (layer))
    gimp_layer_set_show_mask (layer, FALSE);
}

GimpLayer *
acuity_stage_draw (AcuityStage *stage, GimpLayer *layer)
{
  GimpItem *twin = g_hash_table_lookup (stage->twins, layer);
  GimpLayer *drawn;

  for (GimpItem *item = twin; item; item = gimp_item_get_parent (item))
    show_plainly (GIMP_LAYER (item));
  drawn = gimp_layer_new_from_visible (stage->image, stage->image, NULL);
  for (GimpItem *item = twin; item; item = gimp_item_get_parent (item))
    gimp_item_set_visible (item, FALSE);
  gimp_item_set_visible (GIMP_ITEM (drawn), FALSE);
  gimp_image_insert_layer (stage->image, drawn, NULL, 0);
  return drawn;
}
