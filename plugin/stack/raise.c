#include "plugin/stack/raise.h"

/* The precision with 16 bits and the image's tone curve, unless the image has more than 8. */
static GimpPrecision
raised_precision (GimpImage *image)
{
  const GimpPrecision own = gimp_image_get_precision (image);

  switch (own)
    {
    case GIMP_PRECISION_U8_LINEAR:
      return GIMP_PRECISION_U16_LINEAR;
    case GIMP_PRECISION_U8_NON_LINEAR:
      return GIMP_PRECISION_U16_NON_LINEAR;
    case GIMP_PRECISION_U8_PERCEPTUAL:
      return GIMP_PRECISION_U16_PERCEPTUAL;
    default:
      return own;
    }
}

gboolean
acuity_can_raise (GimpImage *image)
{
  return raised_precision (image) != gimp_image_get_precision (image);
}

gboolean
acuity_lacks_floats (GimpImage *image)
{
  return gimp_image_get_precision (image) < GIMP_PRECISION_HALF_LINEAR;
}

/* Resizing it changes nothing but its pixels. */
static gboolean
is_plain (GimpLayer *layer, GimpImage *image)
{
  GimpItem *item = GIMP_ITEM (layer);
  g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters (GIMP_DRAWABLE (layer));

  return G_OBJECT_TYPE (layer) == GIMP_TYPE_LAYER && gimp_item_get_image (item) == image
         && !gimp_item_get_parent (item) && !gimp_layer_get_mask (layer) && !(filters && *filters)
         && !gimp_item_get_lock_position (item) && !gimp_item_get_lock_content (item);
}

GArray *
acuity_raise_compute (const AcuityStackChoice *choice, AcuityJob *job, GError **error)
{
  const AcuityCall *call = choice->call;
  const AcuityStackSettings settings = { .device = ACUITY_DEVICE_CPU };
  const guint count = choice->layers->len;
  g_autoptr (GArray) results = g_array_new (FALSE, FALSE, sizeof (AcuityResult));

  if (!acuity_session_is_in_gimp (call->session) || gimp_image_get_floating_sel (call->image))
    return g_steal_pointer (&results);
  for (guint i = 0; i < count; i++)
    {
      GimpDrawable *layer = choice->layers->pdata[i];
      AcuityResult result
          = { layer, ACUITY_INTO_RENEWED, acuity_drawable_place (layer), .is_widened = TRUE };
      const AcuityRect all = { 0, 0, result.place.width, result.place.height };
      AcuityStretch stretch = { job, (double)i / count, 1.0 / count };
      g_auto (AcuityJob) part = acuity_job_for_stretch (&stretch);
      g_autoptr (GPtrArray) reports = NULL;

      if (!is_plain (GIMP_LAYER (layer), call->image))
        continue;
      reports = acuity_session_run (
          call->session, &(AcuityOrder){ &acuity_widen_filter, &settings, &layer, 1, all }, &result,
          &part, error);
      if (!reports)
        return NULL;
      g_array_append_val (results, result);
    }
  return g_steal_pointer (&results);
}

/* Resizing hands the old pixels to the undo step. */
void
acuity_raise_commit (const AcuityCall *call, const GArray *results)
{
  const AcuityResult *all = (gconstpointer)results->data;

  for (guint i = 0; i < results->len; i++)
    gimp_layer_resize (GIMP_LAYER (all[i].drawable), 1, 1, 0, 0);
  gimp_image_convert_precision (call->image, raised_precision (call->image));
  for (guint i = 0; i < results->len; i++)
    {
      gimp_layer_resize (GIMP_LAYER (all[i].drawable), all[i].place.width, all[i].place.height, 0,
                         0);
      acuity_session_deliver (call->session, &all[i], all[i].drawable);
    }
}
