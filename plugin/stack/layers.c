#include "plugin/stack/layers.h"

#include "core/error.h"
#include "core/rect.h"
#include "plugin/align/unaligned.h"
#include "plugin/layers.h"

static GimpLayerMask *
mask_in_use (GimpLayer *layer)
{
  GimpLayerMask *mask = gimp_layer_get_mask (layer);

  return mask && gimp_layer_get_apply_mask (layer) ? mask : NULL;
}

/* ---- Choosing ---- */

static AcuityRect
part_on_canvas (const AcuityStackChoice *choice, GimpLayer *layer)
{
  return acuity_rect_intersect (acuity_drawable_place (GIMP_DRAWABLE (layer)), choice->canvas);
}

static void
find_area (AcuityStackChoice *choice)
{
  for (guint i = 0; i < choice->layers->len; i++)
    {
      AcuityRect part = part_on_canvas (choice, choice->layers->pdata[i]);

      choice->area = i > 0 ? acuity_rect_unite (choice->area, part) : part;
    }
}

static GimpLayer *
as_it_shows (AcuityStackChoice *choice, GimpLayer *layer)
{
  if (!acuity_is_shaped_by_groups (layer))
    return GIMP_LAYER (acuity_shown_get (choice->call->shown, GIMP_DRAWABLE (layer), TRUE));
  if (!choice->stage)
    choice->stage = acuity_stage_new (choice->call->image);
  return acuity_stage_draw (choice->stage, layer);
}

static void
add_layer (AcuityStackChoice *choice, GimpLayer *layer)
{
  const AcuityRect part = part_on_canvas (choice, layer);
  int index = (int)(choice->layers->len - choice->unaligned->len);

  if (part.width == 0 || part.height == 0)
    return;
  if (acuity_layer_is_unaligned (layer))
    {
      g_ptr_array_add (choice->unaligned, gimp_item_get_name (GIMP_ITEM (layer)));
      index = -1;
    }
  g_ptr_array_insert (choice->layers, index, as_it_shows (choice, layer));
  g_ptr_array_insert (choice->originals, index, layer);
}

static void
note_item (GimpItem *item, GHashTable *chosen)
{
  g_autofree GimpItem **children = NULL;

  if (g_hash_table_add (chosen, item) && gimp_item_is_group (item))
    children = gimp_item_get_children (item);
  for (int i = 0; children && children[i]; i++)
    if (gimp_item_get_visible (children[i]))
      note_item (children[i], chosen);
}

static gboolean
check_item (GimpItem *item, GimpImage *image, GError **error)
{
  g_autofree char *name = gimp_item_get_name (item);

  if (!GIMP_IS_LAYER (item))
    return acuity_refuse (error, _ ("\"%s\" is a mask or a channel. Select the layers to stack."),
                          name);
  if (gimp_item_get_image (item) != image)
    return acuity_refuse (error, _ ("\"%s\" belongs to another image."), name);
  return TRUE;
}

gboolean
acuity_stack_choose (AcuityStackChoice *choice, const AcuityCall *call, GError **error)
{
  GimpImage *image = call->image;
  GimpDrawable **drawables = call->drawables;
  g_autoptr (GHashTable) chosen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) all = acuity_list_layers (image);

  *choice
      = (AcuityStackChoice){ call,
                             { 0, 0, gimp_image_get_width (image), gimp_image_get_height (image) },
                             g_ptr_array_new (),
                             g_ptr_array_new (),
                             g_ptr_array_new_with_free_func (g_free) };
  if (gimp_image_get_base_type (image) == GIMP_INDEXED)
    return acuity_refuse (error,
                          _ ("The image has indexed colors. Choose Image > Mode > RGB first."));
  if (gimp_image_get_floating_sel (image))
    return acuity_refuse (
        error, _ ("The image has a floating selection. Anchor it, or make it a layer, first."));
  for (int i = 0; drawables && drawables[i]; i++)
    {
      if (!check_item (GIMP_ITEM (drawables[i]), image, error))
        return FALSE;
      note_item (GIMP_ITEM (drawables[i]), chosen);
    }
  for (guint i = all->len; i > 0; i--)
    if (g_hash_table_contains (chosen, all->pdata[i - 1]))
      add_layer (choice, all->pdata[i - 1]);
  find_area (choice);
  /* What holds for every mode. */
  return acuity_stack_check (ACUITY_STACK_MEAN, (int)choice->layers->len, choice->area.width,
                             choice->area.height, error);
}

gboolean
acuity_stack_leave_out_unaligned (AcuityStackChoice *choice, GString *note, GError **error)
{
  if (choice->unaligned->len == 0)
    return TRUE;
  for (guint i = 0; i < choice->unaligned->len; i++)
    {
      g_string_append_printf (note, _ ("\"%s\" is left out, since it could not be aligned."),
                              (const char *)choice->unaligned->pdata[i]);
      g_string_append_c (note, '\n');
    }
  g_string_append (note, _ ("To stack such layers all the same, turn on \"Include unaligned "
                            "layers\" (include-unaligned)."));
  g_ptr_array_set_size (choice->layers, (int)(choice->layers->len - choice->unaligned->len));
  g_ptr_array_set_size (choice->originals, (int)choice->layers->len);
  g_ptr_array_set_size (choice->unaligned, 0);
  find_area (choice);
  return choice->layers->len >= 2
         || acuity_refuse (error, _ ("Fewer than two layers remain to be stacked. %s"), note->str);
}

int
acuity_stack_find_reference (const AcuityStackChoice *choice, guint count)
{
  g_autoptr (GimpLayer) reference = NULL;
  guint index;

  g_object_get (choice->call->config, "reference", &reference, NULL);
  return g_ptr_array_find (choice->originals, reference, &index) && index < count ? (int)index + 1
                                                                                  : 0;
}

/* It is, if all layers are opaque, or one that covers the others. */
gboolean
acuity_stack_is_opaque (const AcuityStackChoice *choice)
{
  gboolean are_all = TRUE;

  for (guint i = 0; i < choice->layers->len; i++)
    {
      GimpLayer *layer = choice->layers->pdata[i];
      AcuityRect part;

      if (gimp_drawable_has_alpha (GIMP_DRAWABLE (layer)) || mask_in_use (layer))
        {
          are_all = FALSE;
          continue;
        }
      part = part_on_canvas (choice, layer);
      if (part.width == choice->area.width && part.height == choice->area.height)
        return TRUE;
    }
  return are_all;
}

void
acuity_stack_choice_clear (AcuityStackChoice *choice)
{
  g_clear_pointer (&choice->layers, g_ptr_array_unref);
  g_clear_pointer (&choice->originals, g_ptr_array_unref);
  g_clear_pointer (&choice->unaligned, g_ptr_array_unref);
  g_clear_pointer (&choice->stage, acuity_stage_free);
}

/* ---- Reading ---- */

GPtrArray *
acuity_stack_inputs (const AcuityStackChoice *choice)
{
  GPtrArray *inputs = g_ptr_array_new ();

  for (guint i = 0; i < choice->layers->len; i++)
    {
      g_ptr_array_add (inputs, choice->layers->pdata[i]);
      g_ptr_array_add (inputs, mask_in_use (choice->layers->pdata[i]));
    }
  return inputs;
}
