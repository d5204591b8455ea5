#include "plugin/gegl/operations.h"

#include <cairo.h>

/* Kept on the cache itself, so that it goes when GEGL replaces that. */
typedef struct
{
  GMutex lock;
  cairo_region_t *filled;
  guint generation;
} Ledger;

static void
ledger_free (gpointer data)
{
  Ledger *ledger = data;

  cairo_region_destroy (ledger->filled);
  g_mutex_clear (&ledger->lock);
  g_free (ledger);
}

/* An empty rectangle stands for the whole cache. */
static void
forget (GeglBuffer *cache, const GeglRectangle *rect, Ledger *ledger)
{
  G_MUTEX_AUTO_LOCK (&ledger->lock, locker);

  if (gegl_rectangle_is_empty (rect) || gegl_rectangle_is_infinite_plane (rect))
    cairo_region_subtract (ledger->filled, ledger->filled);
  else
    cairo_region_subtract_rectangle (ledger->filled, (const cairo_rectangle_int_t *)rect);
}

/* NULL for a buffer that is no cache. */
static Ledger *
get_ledger (GeglBuffer *output, guint generation)
{
  Ledger *ledger = g_object_get_data (G_OBJECT (output), "acuity-ledger");

  if (!ledger && g_signal_lookup ("invalidated", G_OBJECT_TYPE (output)))
    {
      ledger = g_new0 (Ledger, 1);
      g_mutex_init (&ledger->lock);
      ledger->filled = cairo_region_create ();
      g_object_set_data_full (G_OBJECT (output), "acuity-ledger", ledger, ledger_free);
      g_signal_connect (output, "invalidated", G_CALLBACK (forget), ledger);
    }
  if (ledger && ledger->generation != generation)
    {
      forget (output, GEGL_RECTANGLE (0, 0, 0, 0), ledger);
      ledger->generation = generation;
    }
  return ledger;
}

GArray *
acuity_cache_missing (GeglBuffer *output, guint generation, const GeglRectangle *region)
{
  Ledger *ledger = get_ledger (output, generation);
  cairo_region_t *missing = cairo_region_create_rectangle ((const cairo_rectangle_int_t *)region);
  GArray *parts = g_array_new (FALSE, FALSE, sizeof (AcuityRect));

  if (ledger)
    {
      G_MUTEX_AUTO_LOCK (&ledger->lock, locker);
      cairo_region_subtract (missing, ledger->filled);
    }
  g_array_set_size (parts, cairo_region_num_rectangles (missing));
  for (guint i = 0; i < parts->len; i++)
    cairo_region_get_rectangle (missing, (int)i, &g_array_index (parts, cairo_rectangle_int_t, i));
  cairo_region_destroy (missing);
  return parts;
}

void
acuity_cache_fill (GeglBuffer *output, const GeglRectangle *region)
{
  Ledger *ledger = g_object_get_data (G_OBJECT (output), "acuity-ledger");

  if (ledger)
    {
      G_MUTEX_AUTO_LOCK (&ledger->lock, locker);
      cairo_region_union_rectangle (ledger->filled, (const cairo_rectangle_int_t *)region);
    }
}
