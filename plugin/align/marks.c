#include "plugin/align/marks.h"

#include "core/error.h"
#include "plugin/layers.h"

/* More would hide the picture. */
#define MOST_MARKS 600
#define FEWEST_MARKS_A_LAYER 30
#define CELL 1024

static const double colors[][3] = {
  { 1, 0.94, 0.16 }, { 0.2, 0.9, 1 },  { 1, 0.4, 0.9 },
  { 0.4, 1, 0.3 },   { 1, 0.6, 0.15 }, { 0.7, 0.7, 1 },
};

/* Returns whether any mark may touch the cell. */
static gboolean
trace (cairo_t *cairo, const GPtrArray *reports, int frame, guint most, double radius,
       const GeglRectangle *cell)
{
  gsize all;
  const AcuityPair *matches = acuity_matches_of (reports, frame, &all);
  guint count = MIN (all, most);
  double reach = 2 * radius;

  for (guint i = 0; i < count; i++)
    {
      const AcuityPair *pair = &matches[i * all / count];

      if (fmax (pair->from.x, pair->to.x) < cell->x - reach
          || fmax (pair->from.y, pair->to.y) < cell->y - reach
          || fmin (pair->from.x, pair->to.x) > cell->x + cell->width + reach
          || fmin (pair->from.y, pair->to.y) > cell->y + cell->height + reach)
        continue;
      cairo_new_sub_path (cairo);
      cairo_arc (cairo, pair->to.x, pair->to.y, radius, 0, 2 * G_PI);
      cairo_move_to (cairo, pair->to.x, pair->to.y);
      cairo_line_to (cairo, pair->from.x, pair->from.y);
    }
  return cairo_has_current_point (cairo);
}

/* Bright lines with dark edges show on any picture. `cell` is in the image's coordinates. */
static void
draw_cell (GeglBuffer *buffer, AcuityRect place, const GeglRectangle *cell,
           const GPtrArray *reports, int count)
{
  cairo_surface_t *surface
      = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, cell->width, cell->height);
  cairo_t *cairo = cairo_create (surface);
  double width = fmax (MAX (place.width, place.height) / 1200.0, 1.2);
  guint most = MAX (MOST_MARKS / count, FEWEST_MARKS_A_LAYER);
  gboolean is_marked = FALSE;

  cairo_translate (cairo, -cell->x, -cell->y);
  for (int i = 0; i < count; i++)
    if (trace (cairo, reports, i, most, 3 * width, cell))
      {
        const double *color = colors[i % G_N_ELEMENTS (colors)];

        cairo_set_source_rgba (cairo, 0, 0, 0, 0.7);
        cairo_set_line_width (cairo, 2.4 * width);
        cairo_stroke_preserve (cairo);
        cairo_set_source_rgb (cairo, color[0], color[1], color[2]);
        cairo_set_line_width (cairo, width);
        cairo_stroke (cairo);
        is_marked = TRUE;
      }
  cairo_destroy (cairo);
  cairo_surface_flush (surface);
  if (is_marked)
    gegl_buffer_set (
        buffer, GEGL_RECTANGLE (cell->x - place.x, cell->y - place.y, cell->width, cell->height), 0,
        babl_format ("cairo-ARGB32"), cairo_image_surface_get_data (surface),
        cairo_image_surface_get_stride (surface));
  cairo_surface_destroy (surface);
}

GimpLayer *
acuity_marks_layer_new (const AcuityRoster *roster, const GPtrArray *reports, AcuityRect place)
{
  GimpLayer *layer = acuity_layer_new (roster->image, _ ("Matches"),
                                       (AcuityRect){ 0, 0, place.width, place.height });
  g_autoptr (GeglBuffer) buffer = NULL;

  gegl_init (NULL, NULL);
  buffer = gimp_drawable_get_buffer (GIMP_DRAWABLE (layer));
  for (int y = 0; y < place.height; y += CELL)
    for (int x = 0; x < place.width; x += CELL)
      draw_cell (buffer, place,
                 GEGL_RECTANGLE (place.x + x, place.y + y, MIN (CELL, place.width - x),
                                 MIN (CELL, place.height - y)),
                 reports, roster->count);
  return layer;
}
