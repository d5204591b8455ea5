#include "core/tiler.h"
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

static gboolean
claim (Ledger *ledger, cairo_rectangle_int_t cell)
{
  G_MUTEX_AUTO_LOCK (&ledger->lock, locker);

  if (cairo_region_contains_rectangle (ledger->filled, &cell) == CAIRO_REGION_OVERLAP_IN)
    return FALSE;
  cairo_region_union_rectangle (ledger->filled, &cell);
  return TRUE;
}

GArray *
acuity_op_claim_cells (GeglBuffer *output, guint generation, const GeglRectangle *bounds,
                       const GeglRectangle *region, int cell_width, int cell_height)
{
  Ledger *ledger = get_ledger (output, generation);
  GArray *cells = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
  GeglRectangle inside;
  guint kept = 0;

  gegl_rectangle_intersect (&inside, region, bounds);
  acuity_rect_cut (
      (AcuityRect){ inside.x - bounds->x, inside.y - bounds->y, inside.width, inside.height },
      (AcuityRect){ 0, 0, cell_width, cell_height }, cells);
  for (guint i = 0; i < cells->len; i++)
    {
      AcuityRect cell = g_array_index (cells, AcuityRect, i);

      if (!ledger
          || claim (ledger, (cairo_rectangle_int_t){ bounds->x + cell.x, bounds->y + cell.y,
                                                     cell.width, cell.height }))
        g_array_index (cells, AcuityRect, kept++) = cell;
    }
  return g_array_set_size (cells, kept);
}
