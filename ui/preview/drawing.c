#include "ui/preview/drawing.h"

#include "core/error.h"

#include <libgimp/gimp.h>

#define TAG_MARGIN 6
#define HANDLE_RADIUS 11

AcuitySight
acuity_drawing_sight (const AcuityDrawing *drawing)
{
  return (AcuitySight){ acuity_viewport_visible (&drawing->viewport),
                        acuity_level_for_zoom (drawing->viewport.zoom) };
}

static gboolean
shows_result (const AcuityDrawing *drawing)
{
  return drawing->shows_result && !drawing->is_peeking;
}

int
acuity_drawing_divider (const AcuityDrawing *drawing)
{
  const AcuityRect frame = acuity_viewport_frame (&drawing->viewport);

  return drawing->is_split && shows_result (drawing)
             ? frame.x + (int)lround (drawing->divider * frame.width)
             : -1;
}

/* ---- The picture, in the screen's pixels ---- */

/* As GIMP's preferences have them. */
static void
draw_checks (cairo_t *cairo, int scale)
{
  GeglColor *light = (GeglColor *)gimp_check_custom_color1 ();
  GeglColor *dark = (GeglColor *)gimp_check_custom_color2 ();
  cairo_pattern_t *checks;

  gimp_checks_get_colors (gimp_check_type (), &light, &dark);
  checks = gimp_cairo_checkerboard_create (cairo, scale << (2 + gimp_check_size ()), light, dark);
  cairo_set_source (cairo, checks);
  cairo_paint (cairo);
  cairo_pattern_destroy (checks);
  g_object_unref (light);
  g_object_unref (dark);
}

static void
draw_blocks (cairo_t *cairo, const AcuityDrawing *drawing, const AcuityBlocks *blocks)
{
  const AcuitySight sight = acuity_drawing_sight (drawing);
  const AcuityRect rect = acuity_rect_at_level (sight.rect, sight.level);
  const AcuityRect place = acuity_viewport_place (&drawing->viewport);
  const double scale = drawing->viewport.zoom * (1 << sight.level);
  cairo_surface_t *mosaic
      = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, rect.width, rect.height);

  if (cairo_image_surface_get_data (mosaic))
    {
      acuity_blocks_copy (blocks, drawing->original, sight,
                          (guint32 *)cairo_image_surface_get_data (mosaic),
                          cairo_image_surface_get_stride (mosaic) / sizeof (guint32));
      cairo_surface_mark_dirty (mosaic);
      cairo_save (cairo);
      cairo_translate (cairo, place.x + rect.x * scale, place.y + rect.y * scale);
      cairo_scale (cairo, scale, scale);
      cairo_set_source_surface (cairo, mosaic, 0, 0);
      cairo_pattern_set_extend (cairo_get_source (cairo), CAIRO_EXTEND_PAD);
      cairo_pattern_set_filter (cairo_get_source (cairo),
                                scale >= 1 ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_BILINEAR);
      cairo_paint (cairo);
      cairo_restore (cairo);
    }
  cairo_surface_destroy (mosaic);
}

/* Between two of the window's columns. */
static void
draw_side (cairo_t *cairo, const AcuityDrawing *drawing, int left, int right, gboolean is_result)
{
  if (left >= right)
    return;
  cairo_save (cairo);
  cairo_rectangle (cairo, left, 0, right - left, drawing->viewport.window[1]);
  cairo_clip (cairo);
  draw_blocks (cairo, drawing, is_result ? drawing->result : drawing->original);
  if (is_result && drawing->overlay)
    drawing->overlay (cairo, &drawing->viewport, drawing->overlay_data);
  cairo_restore (cairo);
}

/* It is put together in memory, so that every window system gives the same pixels. */
static void
draw_picture (const AcuityDrawing *drawing, cairo_t *window, int scale)
{
  const AcuityRect frame = acuity_viewport_frame (&drawing->viewport);
  const int right = frame.x + frame.width;
  const int divider
      = shows_result (drawing) ? MAX (acuity_drawing_divider (drawing), frame.x) : right;
  cairo_surface_t *surface
      = cairo_image_surface_create (CAIRO_FORMAT_RGB24, frame.width, frame.height);
  cairo_t *cairo = cairo_create (surface);

  draw_checks (cairo, scale);
  cairo_translate (cairo, -frame.x, -frame.y);
  draw_side (cairo, drawing, frame.x, divider, FALSE);
  draw_side (cairo, drawing, divider, right, TRUE);
  cairo_destroy (cairo);

  cairo_surface_set_device_scale (surface, scale, scale);
  cairo_set_source_surface (window, surface, (double)frame.x / scale, (double)frame.y / scale);
  cairo_paint (window);
  cairo_surface_destroy (surface);
}

/* ---- Marks, in the widget's units ---- */

/* Beside `x`: to the left of it where `side` is -1, and to the right where it is 1. */
static void
draw_tag (GtkWidget *widget, cairo_t *cairo, const char *text, double x, double y, int side)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, text);
  int width;
  int height;

  pango_layout_get_pixel_size (layout, &width, &height);
  width += 2 * TAG_MARGIN;
  x = round (side > 0 ? x + TAG_MARGIN : x - TAG_MARGIN - width);
  y = round (y + TAG_MARGIN);
  cairo_set_source_rgba (cairo, 0, 0, 0, 0.65);
  cairo_rectangle (cairo, x, y, width, height + 4);
  cairo_fill (cairo);
  cairo_set_source_rgb (cairo, 1, 1, 1);
  cairo_move_to (cairo, x + TAG_MARGIN, y + 2);
  pango_cairo_show_layout (cairo, layout);
  cairo_new_path (cairo);
}

static void
draw_divider (cairo_t *cairo, double x, double top, double height)
{
  const double middle = top + height / 2;

  cairo_set_source_rgba (cairo, 0, 0, 0, 0.65);
  cairo_rectangle (cairo, x - 1, top, 3, height);
  cairo_fill (cairo);
  cairo_set_source_rgb (cairo, 1, 1, 1);
  cairo_rectangle (cairo, x, top, 1, height);
  cairo_fill (cairo);

  x += 0.5;
  cairo_arc (cairo, x, middle, HANDLE_RADIUS, 0, 2 * G_PI);
  cairo_fill_preserve (cairo);
  cairo_set_source_rgba (cairo, 0, 0, 0, 0.65);
  cairo_set_line_width (cairo, 1);
  cairo_stroke (cairo);
  for (int side = -1; side <= 1; side += 2)
    {
      cairo_move_to (cairo, x + 2 * side, middle - 4);
      cairo_line_to (cairo, x + 8 * side, middle);
      cairo_line_to (cairo, x + 2 * side, middle + 4);
      cairo_fill (cairo);
    }
}

void
acuity_drawing_draw (const AcuityDrawing *drawing, GtkWidget *widget, cairo_t *cairo)
{
  const double scale = gtk_widget_get_scale_factor (widget);
  const AcuityRect frame = acuity_viewport_frame (&drawing->viewport);
  const int divider = acuity_drawing_divider (drawing);

  cairo_set_source_rgba (cairo, 0, 0, 0, 0.2);
  cairo_paint (cairo);
  draw_picture (drawing, cairo, (int)scale);
  if (divider >= 0)
    {
      draw_divider (cairo, divider / scale, frame.y / scale, frame.height / scale);
      draw_tag (widget, cairo, _ ("Before"), divider / scale, frame.y / scale, -1);
      draw_tag (widget, cairo, _ ("After"), divider / scale, frame.y / scale, 1);
    }
  else if (!shows_result (drawing))
    draw_tag (widget, cairo, _ ("Before"), frame.x / scale, frame.y / scale, 1);
}
