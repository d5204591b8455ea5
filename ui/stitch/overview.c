#include "ui/stitch/overview.h"

#include "core/error.h"

#define KEY "acuity-overview"
#define LEAST_WIDTH 640
#define LEAST_HEIGHT 360
#define CHECK_SIDE 8

typedef struct
{
  GtkWidget *widget;
  GimpProcedureConfig *config;
  GtkGesture *gesture;
  GdkPixbuf *sketch; /* Or NULL. */
  AcuityPanorama panorama;
  AcuityPoint drag; /* In the widget's pixels, until the next sketch comes. */
} Overview;

static void
overview_free (gpointer data)
{
  Overview *overview = data;

  g_clear_object (&overview->sketch);
  g_clear_object (&overview->gesture);
  g_free (overview);
}

/* The widget's pixels for each of the sketch's. */
static double
zoom_of (const Overview *overview)
{
  return fmin ((double)gtk_widget_get_allocated_width (overview->widget)
                   / overview->panorama.sketch_width,
               (double)gtk_widget_get_allocated_height (overview->widget)
                   / overview->panorama.sketch_height);
}

/* ---- Drawing ---- */

static void
draw_checks (cairo_t *cr)
{
  g_autoptr (GObject) light = G_OBJECT (gegl_color_new ("#999999"));
  g_autoptr (GObject) dark = G_OBJECT (gegl_color_new ("#666666"));
  cairo_pattern_t *checks
      = gimp_cairo_checkerboard_create (cr, CHECK_SIDE, GEGL_COLOR (light), GEGL_COLOR (dark));

  cairo_set_source (cr, checks);
  cairo_paint (cr);
  cairo_pattern_destroy (checks);
}

/* A circle comes round again. */
static void
draw_sketch (const Overview *overview, cairo_t *cr, double zoom)
{
  const gboolean closes = overview->panorama.chart.closes;

  for (int turns = -closes; turns <= closes; turns++)
    {
      gdk_cairo_set_source_pixbuf (
          cr, overview->sketch, overview->drag.x / zoom + turns * overview->panorama.sketch_width,
          overview->drag.y / zoom);
      cairo_paint (cr);
    }
}

static void
dim_cut_parts (const AcuityPanorama *panorama, cairo_t *cr)
{
  const AcuityRect kept = panorama->canvas;

  cairo_rectangle (cr, 0, 0, panorama->sketch_width, panorama->sketch_height);
  cairo_rectangle (cr, kept.x, kept.y, kept.width, kept.height);
  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  cairo_set_source_rgba (cr, 0, 0, 0, 0.65);
  cairo_fill (cr);
}

static void
draw_centre (const AcuityPanorama *panorama, cairo_t *cr, double zoom)
{
  const double size = (double)panorama->sketch_width / panorama->chart.width;

  cairo_move_to (cr, panorama->chart.centre.x * size, 0);
  cairo_rel_line_to (cr, 0, panorama->sketch_height);
  cairo_move_to (cr, 0, panorama->chart.centre.y * size);
  cairo_rel_line_to (cr, panorama->sketch_width, 0);
  cairo_set_source_rgba (cr, 0, 0, 0, 0.3);
  cairo_set_line_width (cr, 3 / zoom);
  cairo_stroke_preserve (cr);
  cairo_set_source_rgba (cr, 1, 1, 1, 0.7);
  cairo_set_line_width (cr, 1 / zoom);
  cairo_stroke (cr);
}

static gboolean
draw (const Overview *overview, cairo_t *cr)
{
  const AcuityPanorama *panorama = &overview->panorama;
  const double zoom = overview->sketch ? zoom_of (overview) : 0;
  const double width = zoom * panorama->sketch_width;
  const double height = zoom * panorama->sketch_height;

  if (!overview->sketch)
    return FALSE;
  cairo_translate (cr, floor ((gtk_widget_get_allocated_width (overview->widget) - width) / 2),
                   floor ((gtk_widget_get_allocated_height (overview->widget) - height) / 2));
  cairo_rectangle (cr, 0, 0, width, height);
  cairo_clip (cr);
  draw_checks (cr);
  cairo_scale (cr, zoom, zoom);
  draw_sketch (overview, cr, zoom);
  dim_cut_parts (panorama, cr);
  if (!panorama->is_flat)
    draw_centre (panorama, cr, zoom);
  return FALSE;
}

/* ---- Dragging ---- */

static gboolean
can_drag (const Overview *overview)
{
  return overview->sketch && !overview->panorama.is_flat;
}

/* Along one axis only, since the least slip up or down would bend the horizon. */
static void
follow (Overview *overview, double x, double y)
{
  if (can_drag (overview))
    overview->drag = fabs (x) >= fabs (y) ? (AcuityPoint){ x, 0 } : (AcuityPoint){ 0, y };
  gtk_widget_queue_draw (overview->widget);
}

static void
drop (Overview *overview, double x, double y)
{
  const AcuityPanorama *panorama = &overview->panorama;
  double degrees;
  double yaw;
  double pitch;

  if (!can_drag (overview) || (x == 0 && y == 0))
    return;
  follow (overview, x, y);
  degrees = 180 / G_PI * panorama->chart.width
            / (panorama->chart.scale * panorama->sketch_width * zoom_of (overview));
  g_object_get (overview->config, "yaw", &yaw, "pitch", &pitch, NULL);
  g_object_set (overview->config, "yaw", remainder (yaw - degrees * overview->drag.x, 360), "pitch",
                CLAMP (pitch + degrees * overview->drag.y, -90, 90), NULL);
}

GtkWidget *
acuity_overview_new (GimpProcedureConfig *config)
{
  Overview *overview = g_new0 (Overview, 1);
  GtkWidget *widget = gtk_drawing_area_new ();

  *overview = (Overview){ widget, config, gtk_gesture_drag_new (widget) };
  g_object_set_data_full (G_OBJECT (widget), KEY, overview, overview_free);
  gtk_widget_set_size_request (widget, LEAST_WIDTH, LEAST_HEIGHT);
  gtk_widget_add_events (widget,
                         GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK | GDK_BUTTON_MOTION_MASK);
  g_signal_connect_swapped (widget, "draw", G_CALLBACK (draw), overview);
  g_signal_connect_swapped (overview->gesture, "drag-update", G_CALLBACK (follow), overview);
  g_signal_connect_swapped (overview->gesture, "drag-end", G_CALLBACK (drop), overview);
  return widget;
}

void
acuity_overview_show (GtkWidget *widget, const GPtrArray *reports)
{
  Overview *overview = g_object_get_data (G_OBJECT (widget), KEY);
  const AcuityPanorama *panorama = reports ? acuity_panorama_of (reports) : NULL;

  g_clear_object (&overview->sketch);
  overview->drag = (AcuityPoint){ 0, 0 };
  if (panorama)
    {
      overview->panorama = *panorama;
      overview->sketch = gdk_pixbuf_new_from_bytes (
          acuity_sketch_of (reports), GDK_COLORSPACE_RGB, TRUE, 8, panorama->sketch_width,
          panorama->sketch_height, 4 * panorama->sketch_width);
    }
  gimp_help_set_help_data (widget, can_drag (overview) ? _ ("Drag to move the center") : NULL,
                           NULL);
  gtk_widget_queue_draw (widget);
}
