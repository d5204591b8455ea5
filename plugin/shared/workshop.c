#include "plugin/shared/workshop.h"

/* The filter's name, the head, the inputs, the settings, and what their pointers lead to. Both ends
 * are of one build, so structures go as they are. */
#define ORDER_TYPE G_VARIANT_TYPE ("(sayayayaay)")

struct AcuityWorkshop
{
  GHashTable *slots; /* AcuityBufferSurface, which owns its buffer. */
  GBytes *facts;
};

/* ---- Orders ---- */

static GVariant *
bytes_of (gconstpointer data, gsize size)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, data, size, 1);
}

static gboolean
is_pointer (const AcuityParam *param)
{
  return param->type == ACUITY_PARAM_TEXT || param->type == ACUITY_PARAM_FILE;
}

GBytes *
acuity_order_new (const AcuityFilter *filter, gconstpointer settings, const AcuityOrderHead *head,
                  const AcuityOrderInput *inputs, int count)
{
  g_autoptr (GVariant) order = NULL;
  GVariantBuilder texts;

  g_variant_builder_init (&texts, G_VARIANT_TYPE_BYTESTRING_ARRAY);
  for (const AcuityParam *param = filter->params; param->name; param++)
    if (is_pointer (param))
      {
        gpointer field = G_STRUCT_MEMBER (gpointer, settings, param->offset);
        g_autofree char *uri
            = field && param->type == ACUITY_PARAM_FILE ? g_file_get_uri (field) : NULL;

        g_variant_builder_add (&texts, "^ay", uri ? uri : field ? field : "");
      }
  order = g_variant_ref_sink (g_variant_new ("(s@ay@ay@ayaay)", filter->name,
                                             bytes_of (head, sizeof *head),
                                             bytes_of (inputs, count * sizeof *inputs),
                                             bytes_of (settings, filter->settings_size), &texts));
  return g_variant_get_data_as_bytes (order);
}

/* A copy, which is aligned. */
static gpointer
read_part (GVariant *order, int index, gsize *size)
{
  g_autoptr (GVariant) part = g_variant_get_child_value (order, index);

  if (size)
    *size = g_variant_get_size (part);
  return g_memdup2 (g_variant_get_data (part), g_variant_get_size (part));
}

static gpointer
read_settings (GVariant *order, const AcuityFilter *filter)
{
  gpointer settings = read_part (order, 3, NULL);
  g_autoptr (GVariant) texts = g_variant_get_child_value (order, 4);
  gsize index = 0;

  for (const AcuityParam *param = filter->params; param->name; param++)
    if (is_pointer (param))
      {
        gpointer *field = G_STRUCT_MEMBER_P (settings, param->offset);
        const char *text;

        g_variant_get_child (texts, index++, "^&ay", &text);
        if (param->type == ACUITY_PARAM_TEXT)
          *field = g_strdup (text);
        else
          *field = *text ? g_file_new_for_uri (text) : NULL;
      }
  return settings;
}

/* ---- Buffers ---- */

static void
slot_free (gpointer data)
{
  g_object_unref (((AcuityBufferSurface *)data)->buffer);
  g_free (data);
}

AcuityWorkshop *
acuity_workshop_new (void)
{
  AcuityWorkshop *workshop = g_new0 (AcuityWorkshop, 1);

  workshop->slots = g_hash_table_new_full (NULL, NULL, NULL, slot_free);
  return workshop;
}

void
acuity_workshop_free (AcuityWorkshop *workshop)
{
  g_bytes_unref (workshop->facts);
  g_hash_table_unref (workshop->slots);
  g_free (workshop);
}

void
acuity_workshop_put (AcuityWorkshop *workshop, int slot, GeglBuffer *buffer, gboolean any_thread)
{
  AcuityBufferSurface *own = buffer ? g_new (AcuityBufferSurface, 1) : NULL;

  g_hash_table_remove (workshop->slots, GINT_TO_POINTER (slot));
  if (!own)
    return;
  acuity_buffer_surface_init_whole (own, buffer, NULL);
  own->surface.any_thread = any_thread;
  g_hash_table_insert (workshop->slots, GINT_TO_POINTER (slot), own);
}

static const AcuityBufferSurface *
find (const AcuityWorkshop *workshop, int slot)
{
  return g_hash_table_lookup (workshop->slots, GINT_TO_POINTER (slot));
}

GeglBuffer *
acuity_workshop_get (const AcuityWorkshop *workshop, int slot)
{
  const AcuityBufferSurface *own = find (workshop, slot);

  return own ? own->buffer : NULL;
}

/* ---- Running ---- */

static const Babl *
sink_format (const AcuityWorkshop *workshop, const AcuityOrderSink *sink)
{
  const Babl *model = find (workshop, sink->model)->format;
  g_autoptr (GString) encoding = g_string_new (babl_format_get_encoding (model));

  if (sink->is_light)
    return acuity_light_format (model);
  g_string_replace (encoding, " u8", " u16", 1);
  return sink->is_widened ? babl_format_with_space (encoding->str, model) : model;
}

static AcuityLayer
open_sink (AcuityWorkshop *workshop, const AcuityOrderSink *sink, AcuityBufferSurface *surface)
{
  const GeglRectangle extent = acuity_rect_to_gegl (sink->extent);
  const AcuityBufferSurface *whole;

  if (sink->slot == ACUITY_NO_SLOT)
    return (AcuityLayer){ NULL };
  if (!find (workshop, sink->slot))
    acuity_workshop_put (workshop, sink->slot,
                         gegl_buffer_new (&extent, sink_format (workshop, sink)), TRUE);
  whole = find (workshop, sink->slot);
  acuity_buffer_surface_init (surface, whole->buffer, &extent, whole->format,
                              whole->surface.any_thread);
  return (AcuityLayer){ &surface->surface, whole->format, sink->x, sink->y };
}

GPtrArray *
acuity_workshop_run (AcuityWorkshop *workshop, GBytes *bytes, AcuityJob *job, GError **error)
{
  g_autoptr (GVariant) order
      = g_variant_ref_sink (g_variant_new_from_bytes (ORDER_TYPE, bytes, TRUE));
  gsize size;
  g_autofree AcuityOrderHead *head = read_part (order, 1, NULL);
  g_autofree AcuityOrderInput *inputs = read_part (order, 2, &size);
  const int count = (int)(size / sizeof *inputs);
  g_autofree AcuityLayer *layers = g_new0 (AcuityLayer, count);
  AcuityBufferSurface sink;
  g_auto (AcuityTask) task = { .inputs = layers,
                               .n_inputs = count,
                               .sink = open_sink (workshop, &head->sink, &sink),
                               .area = head->area };
  const char *name;
  gboolean ok;

  g_variant_get_child (order, 0, "&s", &name);
  task.filter = acuity_filter_find (name);
  task.settings = read_settings (order, task.filter);
  for (int i = 0; i < count; i++)
    {
      const AcuityBufferSurface *own = find (workshop, inputs[i].slot);

      if (own)
        layers[i] = (AcuityLayer){ &own->surface, own->format,           inputs[i].x,
                                   inputs[i].y,   inputs[i].is_coverage, inputs[i].name };
    }
  task.facts = g_steal_pointer (&workshop->facts);
  if (!head->keeps_facts)
    g_clear_pointer (&task.facts, g_bytes_unref);

  ok = acuity_run (&task, job, error);
  workshop->facts = g_steal_pointer (&task.facts);
  acuity_settings_free (task.filter, (gpointer)task.settings);
  if (!ok)
    return NULL;
  return task.reports ? g_steal_pointer (&task.reports) : g_ptr_array_new ();
}
