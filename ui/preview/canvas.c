#include "ui/preview/canvas.h"

#include <libgimp/gimpui.h>

#define LEAST_WIDTH 320
#define LEAST_HEIGHT 240
#define DIVIDER_REACH 12
/* What an arrow key moves the picture by, as a share of the window, and the divider. */
#define KEY_STEP 0.125
#define DIVIDER_STEP 0.05

/* ---- Following the viewport ---- */

static void scrolled (GtkAdjustment *scroll, AcuityCanvas *canvas);

static void
follow (AcuityCanvas *canvas)
{
  const AcuityViewport *viewport = &canvas->drawing.viewport;
  const AcuityRect place = acuity_viewport_place (viewport);

  for (int axis = 0; axis < 2; axis++)
    {
      const int window = viewport->window[axis];

      g_signal_handlers_block_by_func (canvas->scrolls[axis], scrolled, canvas);
      gtk_adjustment_configure (canvas->scrolls[axis], MAX (axis ? -place.y : -place.x, 0), 0,
                                MAX (axis ? place.height : place.width, window), KEY_STEP * window,
                                0.9 * window, window);
      g_signal_handlers_unblock_by_func (canvas->scrolls[axis], scrolled, canvas);
    }
  gtk_widget_queue_draw (canvas->area);
  canvas->moved (canvas->data);
}

static void
move (AcuityCanvas *canvas, double across, double down)
{
  acuity_viewport_move (&canvas->drawing.viewport, across, down);
  follow (canvas);
}

static void
scrolled (GtkAdjustment *scroll, AcuityCanvas *canvas)
{
  const AcuityRect place = acuity_viewport_place (&canvas->drawing.viewport);
  const double value = round (gtk_adjustment_get_value (scroll));

  if (scroll == canvas->scrolls[0])
    move (canvas, value + place.x, 0);
  else
    move (canvas, 0, value + place.y);
}

static gboolean
follow_later (gpointer data)
{
  AcuityCanvas *canvas = data;

  canvas->follower = 0;
  follow (canvas);
  return G_SOURCE_REMOVE;
}

/* GTK overlooks changes to other widgets while it lays them out. */
static void
resized (AcuityCanvas *canvas)
{
  AcuityViewport *viewport = &canvas->drawing.viewport;
  const int scale = gtk_widget_get_scale_factor (canvas->area);
  const int width = scale * gtk_widget_get_allocated_width (canvas->area);
  const int height = scale * gtk_widget_get_allocated_height (canvas->area);

  if (width == viewport->window[0] && height == viewport->window[1])
    return;
  acuity_viewport_resize (viewport, width, height);
  if (!canvas->follower)
    canvas->follower = g_idle_add_full (G_PRIORITY_HIGH_IDLE, follow_later, canvas, NULL);
}

static gboolean
draw (GtkWidget *area, cairo_t *cairo, const AcuityCanvas *canvas)
{
  acuity_drawing_draw (&canvas->drawing, area, cairo);
  if (gtk_widget_has_visible_focus (area))
    gtk_render_focus (gtk_widget_get_style_context (area), cairo, 0, 0,
                      gtk_widget_get_allocated_width (area),
                      gtk_widget_get_allocated_height (area));
  return GDK_EVENT_STOP;
}

/* ---- Zooming ---- */

/* `point` is in the widget's units, or NULL for the middle. */
static void
zoom_to (AcuityCanvas *canvas, double zoom, const double *point)
{
  AcuityViewport *viewport = &canvas->drawing.viewport;
  const int scale = gtk_widget_get_scale_factor (canvas->area);

  acuity_viewport_zoom (viewport, zoom, point ? scale * point[0] : viewport->window[0] / 2.0,
                        point ? scale * point[1] : viewport->window[1] / 2.0);
  follow (canvas);
}

/* By the steps of GIMP's own windows. */
static void
zoom_by_step (AcuityCanvas *canvas, GimpZoomType step, const double *point)
{
  const double now = canvas->drawing.viewport.zoom;
  const double next = gimp_zoom_model_zoom_step (step, now, 0);

  zoom_to (canvas, (now - 1) * (next - 1) < 0 ? 1 : next, point);
}

void
acuity_canvas_zoom_in (AcuityCanvas *canvas)
{
  zoom_by_step (canvas, GIMP_ZOOM_IN, NULL);
}

void
acuity_canvas_zoom_out (AcuityCanvas *canvas)
{
  zoom_by_step (canvas, GIMP_ZOOM_OUT, NULL);
}

void
acuity_canvas_zoom_to_full (AcuityCanvas *canvas)
{
  zoom_to (canvas, 1, NULL);
}

void
acuity_canvas_zoom_to_fit (AcuityCanvas *canvas)
{
  acuity_viewport_fit (&canvas->drawing.viewport, ACUITY_MOST_ZOOM);
  follow (canvas);
}

/* ---- The mouse ---- */

static void
peek (AcuityCanvas *canvas, gboolean is_peeking)
{
  canvas->drawing.is_peeking = is_peeking;
  gtk_widget_queue_draw (canvas->area);
}

static void
put_divider (AcuityCanvas *canvas, double share)
{
  canvas->drawing.divider = CLAMP (share, 0, 1);
  gtk_widget_queue_draw (canvas->area);
}

static gboolean
is_at_divider (const AcuityCanvas *canvas, double x)
{
  const double divider = acuity_drawing_divider (&canvas->drawing);

  return divider >= 0
         && fabs (x - divider / gtk_widget_get_scale_factor (canvas->area)) <= DIVIDER_REACH;
}

static void
show_cursor (const AcuityCanvas *canvas, double x)
{
  const char *idle = is_at_divider (canvas, x) ? "col-resize" : "grab";
  const char *const names[] = { [ACUITY_GRIP_NONE] = idle,
                                [ACUITY_GRIP_PICTURE] = "grabbing",
                                [ACUITY_GRIP_DIVIDER] = "col-resize" };
  g_autoptr (GdkCursor) cursor
      = gdk_cursor_new_from_name (gtk_widget_get_display (canvas->area), names[canvas->grip]);

  gdk_window_set_cursor (gtk_widget_get_window (canvas->area), cursor);
}

static gboolean
button_pressed (GtkWidget *area, const GdkEventButton *event, AcuityCanvas *canvas)
{
  gtk_widget_grab_focus (area);
  canvas->pointer[0] = event->x;
  canvas->pointer[1] = event->y;
  if (event->button == GDK_BUTTON_SECONDARY)
    peek (canvas, TRUE);
  else if (event->type != GDK_2BUTTON_PRESS)
    canvas->grip = event->button == GDK_BUTTON_PRIMARY && is_at_divider (canvas, event->x)
                       ? ACUITY_GRIP_DIVIDER
                       : ACUITY_GRIP_PICTURE;
  else if (canvas->drawing.viewport.zoom == 1)
    acuity_canvas_zoom_to_fit (canvas);
  else
    zoom_to (canvas, 1, canvas->pointer);
  show_cursor (canvas, event->x);
  return GDK_EVENT_STOP;
}

static gboolean
button_released (GtkWidget *area, const GdkEventButton *event, AcuityCanvas *canvas)
{
  if (event->button == GDK_BUTTON_SECONDARY)
    peek (canvas, FALSE);
  else
    canvas->grip = ACUITY_GRIP_NONE;
  show_cursor (canvas, event->x);
  return GDK_EVENT_STOP;
}

static gboolean
pointer_moved (GtkWidget *area, const GdkEventMotion *event, AcuityCanvas *canvas)
{
  const int scale = gtk_widget_get_scale_factor (area);
  const AcuityRect frame = acuity_viewport_frame (&canvas->drawing.viewport);

  if (canvas->grip == ACUITY_GRIP_DIVIDER)
    put_divider (canvas, (scale * event->x - frame.x) / MAX (frame.width, 1));
  else if (canvas->grip == ACUITY_GRIP_PICTURE)
    move (canvas, scale * (canvas->pointer[0] - event->x), scale * (canvas->pointer[1] - event->y));
  else
    show_cursor (canvas, event->x);
  canvas->pointer[0] = event->x;
  canvas->pointer[1] = event->y;
  return GDK_EVENT_STOP;
}

/* A touchpad gives parts of a notch. */
static gboolean
wheel_turned (GtkWidget *area, const GdkEventScroll *event, AcuityCanvas *canvas)
{
  canvas->wheel
      += event->direction == GDK_SCROLL_SMOOTH
             ? event->delta_y
             : (event->direction == GDK_SCROLL_DOWN) - (event->direction == GDK_SCROLL_UP);
  for (; fabs (canvas->wheel) > 0.99; canvas->wheel -= copysign (1, canvas->wheel))
    zoom_by_step (canvas, canvas->wheel < 0 ? GIMP_ZOOM_IN : GIMP_ZOOM_OUT,
                  (const double[]){ event->x, event->y });
  return GDK_EVENT_STOP;
}

/* ---- The keys ---- */

static gboolean
zoom_by_key (AcuityCanvas *canvas, guint key)
{
  const gunichar sign = gdk_keyval_to_unicode (key);

  if (sign == '+' || sign == '=')
    acuity_canvas_zoom_in (canvas);
  else if (sign == '-')
    acuity_canvas_zoom_out (canvas);
  else if (sign == '0')
    acuity_canvas_zoom_to_fit (canvas);
  else if (sign == '1')
    acuity_canvas_zoom_to_full (canvas);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static gboolean
key_pressed (GtkWidget *area, const GdkEventKey *event, AcuityCanvas *canvas)
{
  const int *window = canvas->drawing.viewport.window;
  const int across = (event->keyval == GDK_KEY_Right) - (event->keyval == GDK_KEY_Left);
  const int down = (event->keyval == GDK_KEY_Down) - (event->keyval == GDK_KEY_Up);

  if (event->keyval == GDK_KEY_space)
    peek (canvas, TRUE);
  else if (across && event->state & GDK_SHIFT_MASK)
    put_divider (canvas, canvas->drawing.divider + across * DIVIDER_STEP);
  else if (across || down)
    move (canvas, round (across * KEY_STEP * window[0]), round (down * KEY_STEP * window[1]));
  else
    return zoom_by_key (canvas, event->keyval);
  return GDK_EVENT_STOP;
}

static gboolean
key_released (GtkWidget *area, const GdkEventKey *event, AcuityCanvas *canvas)
{
  if (event->keyval == GDK_KEY_space)
    peek (canvas, FALSE);
  return GDK_EVENT_PROPAGATE;
}

static void
focus_changed (AcuityCanvas *canvas)
{
  peek (canvas, FALSE);
}

/* With Ctrl, they work wherever the focus is. */
static gboolean
window_key_pressed (GtkWidget *window, const GdkEventKey *event, AcuityCanvas *canvas)
{
  return event->state & GDK_CONTROL_MASK && zoom_by_key (canvas, event->keyval);
}

static void
realized (GtkWidget *area, AcuityCanvas *canvas)
{
  g_signal_connect (gtk_widget_get_toplevel (area), "key-press-event",
                    G_CALLBACK (window_key_pressed), canvas);
}

/* ---- The widgets ---- */

GtkWidget *
acuity_canvas_init (AcuityCanvas *canvas)
{
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "hexpand", FALSE, "vexpand", FALSE, NULL);

  canvas->area = g_object_new (GTK_TYPE_DRAWING_AREA, "can-focus", TRUE, "expand", TRUE,
                               "width-request", LEAST_WIDTH, "height-request", LEAST_HEIGHT, NULL);
  gtk_widget_add_events (canvas->area, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK
                                           | GDK_POINTER_MOTION_MASK | GDK_SCROLL_MASK
                                           | GDK_SMOOTH_SCROLL_MASK);
  g_object_connect (
      canvas->area, "signal::draw", draw, canvas, "signal::realize", realized, canvas,
      "swapped-signal::size-allocate", resized, canvas, "swapped-signal::notify::scale-factor",
      resized, canvas, "signal::button-press-event", button_pressed, canvas,
      "signal::button-release-event", button_released, canvas, "signal::motion-notify-event",
      pointer_moved, canvas, "signal::scroll-event", wheel_turned, canvas,
      "signal::key-press-event", key_pressed, canvas, "signal::key-release-event", key_released,
      canvas, "swapped-signal::notify::has-focus", focus_changed, canvas, NULL);
  gtk_grid_attach (grid, canvas->area, 0, 0, 1, 1);
  for (int axis = 0; axis < 2; axis++)
    {
      canvas->scrolls[axis] = gtk_adjustment_new (0, 0, 1, 1, 1, 1);
      g_signal_connect (canvas->scrolls[axis], "value-changed", G_CALLBACK (scrolled), canvas);
      gtk_grid_attach (
          grid,
          gtk_scrollbar_new (axis ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL,
                             canvas->scrolls[axis]),
          axis, !axis, 1, 1);
    }
  return GTK_WIDGET (grid);
}

void
acuity_canvas_start (AcuityCanvas *canvas, AcuityViewport viewport)
{
  canvas->drawing.viewport = viewport;
  if (gtk_widget_get_realized (canvas->area))
    resized (canvas);
}

void
acuity_canvas_clear (AcuityCanvas *canvas)
{
  g_clear_handle_id (&canvas->follower, g_source_remove);
  g_signal_handlers_disconnect_by_data (gtk_widget_get_toplevel (canvas->area), canvas);
  g_signal_handlers_disconnect_by_data (canvas->area, canvas);
  for (int axis = 0; axis < 2; axis++)
    g_signal_handlers_disconnect_by_data (canvas->scrolls[axis], canvas);
}
