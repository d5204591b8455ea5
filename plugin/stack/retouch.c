#include "plugin/stack/retouch.h"

#include "core/error.h"
#include "plugin/layers.h"

static void
result_clear (gpointer data)
{
  GimpDrawable *drawable = ((const AcuityResult *)data)->drawable;

  if (GIMP_IS_LAYER (drawable))
    gimp_item_delete (GIMP_ITEM (drawable));
}

GArray *
acuity_retouch_list_new (void)
{
  GArray *results = g_array_new (FALSE, FALSE, sizeof (AcuityResult));

  g_array_set_clear_func (results, result_clear);
  return results;
}

void
acuity_retouch_add (GArray *results, GimpImage *image, const char *name, AcuityRect place)
{
  GimpLayer *layer = acuity_layer_new (image, name, place);
  GimpLayerMask *mask = gimp_layer_create_mask (layer, GIMP_ADD_MASK_BLACK);

  gimp_layer_add_mask (layer, mask);
  g_array_append_val (results, ((AcuityResult){ GIMP_DRAWABLE (layer), ACUITY_INTO_NEW, place }));
  g_array_append_val (results, ((AcuityResult){ GIMP_DRAWABLE (mask), ACUITY_INTO_NEW, place }));
}

static void
add_layer (const AcuityStackChoice *choice, guint index, const char *title, GArray *results)
{
  g_autofree char *name = acuity_result_name (choice->originals->pdata[index], title);

  acuity_retouch_add (
      results, choice->call->image, name,
      acuity_rect_intersect (acuity_drawable_place (choice->layers->pdata[index]), choice->canvas));
}

GArray *
acuity_retouch_compute (const AcuityStackChoice *choice, AcuityStackSettings settings,
                        AcuityJob *job, GError **error)
{
  g_autoptr (GPtrArray) inputs = acuity_stack_inputs (choice);
  g_autoptr (GArray) results = acuity_retouch_list_new ();
  const AcuityOrder order = { &acuity_stack_filter, &settings, (GimpDrawable **)inputs->pdata,
                              (int)inputs->len, .keeps_facts = TRUE };

  /* There is little to compute. */
  settings.device = ACUITY_DEVICE_CPU;
  for (guint i = 0; i < choice->layers->len; i++)
    add_layer (choice, i, acuity_stack_result_label (&settings), results);
  for (guint i = 0; i < results->len; i++)
    {
      AcuityStretch stretch = { job, (double)i / results->len, 1.0 / results->len };
      g_auto (AcuityJob) part = acuity_job_for_stretch (&stretch);
      g_autoptr (GPtrArray) reports = NULL;

      settings.own_layer = (int)i / 2 + 1;
      settings.is_mask = i % 2 == 1;
      reports = acuity_session_run (choice->call->session, &order,
                                    &g_array_index (results, AcuityResult, i), &part, error);
      if (!reports)
        return NULL;
    }
  g_array_set_clear_func (results, NULL);
  return g_steal_pointer (&results);
}

GimpLayer *
acuity_retouch_commit (const AcuityCall *call, const GArray *results, GimpLayer *merge)
{
  g_autofree char *name = gimp_item_get_name (GIMP_ITEM (merge));
  GimpLayer *group = GIMP_LAYER (gimp_group_layer_new (call->image, name));

  gimp_item_set_name (GIMP_ITEM (merge), _ ("Merged"));
  gimp_image_insert_layer (call->image, group, NULL, 0);
  gimp_image_reorder_item (call->image, GIMP_ITEM (merge), GIMP_ITEM (group), 0);
  for (guint i = 0; i < results->len; i++)
    {
      const AcuityResult *result = &g_array_index (results, AcuityResult, i);

      if (GIMP_IS_LAYER (result->drawable))
        gimp_image_insert_layer (call->image, GIMP_LAYER (result->drawable), group, 0);
      acuity_session_deliver (call->session, result, result->drawable);
    }
  return group;
}
