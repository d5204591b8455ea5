#include "plugin/filter.h"

#include "core/error.h"
#include "plugin/door.h"
#include "plugin/edit.h"
#include "plugin/layers.h"

#define STILL_OUTPUTS                                                                              \
  [ACUITY_OUTPUT_NEW_LAYER] = { "new-layer", N_ ("New layer") }, [ACUITY_OUTPUT_REPLACE]           \
                                                                 = { "replace",                    \
                                                                     N_ ("Replace the pixels") }

void
acuity_filter_declare (GimpProcedure *procedure, const AcuityFilter *filter)
{
  static const AcuityChoice still[] = { STILL_OUTPUTS, { NULL } };
  static const AcuityChoice live[] = {
    STILL_OUTPUTS,
    [ACUITY_OUTPUT_LIVE_FILTER] = { "live-filter", N_ ("Live filter (editable later)") },
    { NULL },
  };
  const AcuityParam output[] = {
    { "output", N_ ("_Destination"),
      N_ ("Where the result goes. Masks and channels are always filtered in place"),
      ACUITY_PARAM_CHOICE, .choices = filter->live_label ? live : still },
    { NULL },
  };

  acuity_procedure_add_params (procedure, output);
  gimp_procedure_add_core_object_array_return_value (procedure, "results", _ ("Results"),
                                                     _ ("The drawables that hold the results"),
                                                     GIMP_TYPE_DRAWABLE, G_PARAM_READWRITE);
}

/* ---- Live filters ---- */

/* NULL where the filter cannot be live, or GIMP has not loaded the module. */
static GimpDrawableFilter *
live_filter_new (const AcuityFilter *filter, GimpDrawable *drawable)
{
  g_autofree char *operation = g_strconcat ("acuity:", filter->name, NULL);

  return filter->live_label && drawable ? acuity_try_filter (drawable, operation, _ (filter->title))
                                        : NULL;
}

static gboolean
can_be_live (const AcuityCall *call)
{
  GimpDrawableFilter *filter
      = call->drawables ? live_filter_new (call->front->filter, call->drawables[0]) : NULL;

  return filter && gimp_drawable_filter_delete (filter);
}

static void
copy_properties (GObject *from, GObject *to)
{
  guint count;
  g_autofree GParamSpec **specs = g_object_class_list_properties (G_OBJECT_GET_CLASS (to), &count);

  for (guint i = 0; i < count; i++)
    if (g_object_class_find_property (G_OBJECT_GET_CLASS (from), specs[i]->name))
      {
        g_auto (GValue) value = G_VALUE_INIT;

        g_object_get_property (from, specs[i]->name, &value);
        g_object_set_property (to, specs[i]->name, &value);
      }
}

static GimpDrawable **
add_live_filters (const AcuityCall *call, GError **error)
{
  g_autoptr (GObject) values = gimp_config_duplicate (GIMP_CONFIG (call->config));
  g_autofree char *operation = g_strconcat ("acuity:", call->front->filter->name, NULL);
  gsize count = 0;

  if (call->front->make_storable && !call->front->make_storable (call, values, error))
    return NULL;
  if (!can_be_live (call))
    {
      acuity_refuse (error, _ ("The live filter \"%s\" is not installed."), operation);
      return NULL;
    }

  gimp_image_undo_group_start (call->image);
  for (; call->drawables[count]; count++)
    {
      GimpDrawableFilter *filter = live_filter_new (call->front->filter, call->drawables[count]);

      copy_properties (values, G_OBJECT (gimp_drawable_filter_get_config (filter)));
      gimp_drawable_append_filter (call->drawables[count], filter);
    }
  gimp_image_undo_group_end (call->image);
  return g_memdup2 ((gconstpointer)call->drawables, (count + 1) * sizeof (gpointer));
}

/* ---- Running ---- */

static gboolean
ask (const AcuityCall *call, GError **error)
{
  guint outputs = acuity_edit_open_outputs (call->drawables, can_be_live (call), error);
  AcuityView view;

  if (!outputs)
    return FALSE;
  view = acuity_call_view (call);
  view.outputs = outputs;
  return call->front->ask (&view) || acuity_cancel (error);
}

gboolean
acuity_filter_run (const AcuityCall *call, GError **error)
{
  GimpDrawable **results;
  AcuityOutput output;

  if (call->run_mode == GIMP_RUN_INTERACTIVE && !ask (call, error))
    return FALSE;
  output = gimp_procedure_config_get_choice_id (call->config, "output");
  if (!acuity_edit_check (call->drawables, output, error))
    return FALSE;
  results = output == ACUITY_OUTPUT_LIVE_FILTER ? add_live_filters (call, error)
                                                : acuity_edit_apply (call, output, error);
  g_value_take_boxed (gimp_value_array_index (call->results, 1), (gconstpointer)results);
  return results != NULL;
}
