#include "ui/preview.h"

#include "core/error.h"
#include "ui/preview/canvas.h"
#include "ui/preview/painter.h"

/* In milliseconds: how long the view must rest before the filter follows it, and a step of the
 * progress bar. */
#define REST 120
#define TICK 200
/* The window opens at this share of the screen, up to a size that the eye can still take in. */
#define SCREEN_SHARE 0.9
#define MOST_WIDTH 2000
#define MOST_HEIGHT 1300
/* The original is quickly read again. A result of 24 megapixels is kept at every zoom. */
#define ORIGINAL_BYTES ((gsize)32 << 20)
#define RESULT_BYTES ((gsize)128 << 20)

struct AcuityPreview
{
  AcuityView view;
  GBytes *const *facts;
  AcuityPainter original, result;
  AcuityCanvas canvas;
  void (*switched) (gpointer data);

  GtkWidget *on, *split, *zoom, *smaller, *larger, *status, *progress;
  gboolean is_stale; /* The settings are newer than the result's. */
  gboolean was_left; /* For another window. */
  guint rest, tick;
};

/* ---- The line under the picture ---- */

void
acuity_preview_tell (AcuityPreview *preview, const char *status, gboolean is_error)
{
  acuity_note_set (preview->status, status, is_error);
  gtk_widget_queue_draw (preview->canvas.area);
}

static gboolean
show_progress (gpointer data)
{
  AcuityPreview *preview = data;

  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (preview->progress),
                                 acuity_painter_progress (&preview->result));
  gtk_widget_show (preview->progress);
  return G_SOURCE_CONTINUE;
}

static void
show_state (gpointer data)
{
  AcuityPreview *preview = data;
  const AcuityPainter *result = &preview->result;
  const gboolean has_result = preview->canvas.drawing.shows_result && !preview->is_stale;
  const gboolean is_busy = acuity_painter_is_busy (result);
  const GError *error = has_result && result->error ? result->error : preview->original.error;

  if (is_busy && !preview->tick)
    preview->tick = g_timeout_add (TICK, show_progress, preview);
  if (!is_busy)
    {
      g_clear_handle_id (&preview->tick, g_source_remove);
      gtk_widget_hide (preview->progress);
    }
  if (error)
    acuity_preview_tell (preview, error->message, TRUE);
  else if (is_busy)
    acuity_preview_tell (preview, _ ("Computing…"), FALSE);
  else if (!preview->switched)
    acuity_preview_tell (preview, has_result && result->status ? result->status : "", FALSE);
  gtk_widget_queue_draw (preview->canvas.area);
}

/* ---- The scene ---- */

/* A filter of pixels is judged at full size, and the others by the whole picture. */
static AcuityViewport
first_viewport (const AcuityScene *scene, AcuityProduct product)
{
  const AcuityRect whole = { 0, 0, scene->place.width, scene->place.height };
  const AcuityRect area = acuity_rects_meet (scene->area, whole) ? scene->area : whole;

  return (AcuityViewport){
    { whole.width, whole.height },
    area,
    .window = { 1, 1 },
    .zoom = 1,
    .centre = { area.x + area.width / 2.0, area.y + area.height / 2.0 },
    .fit_limit = product == ACUITY_MAKES_POINTS || product == ACUITY_MAKES_ONE_LAYER,
  };
}

/* The user can change or close the image while the dialog is open. */
static gboolean
has_image (const AcuityPreview *preview)
{
  return gimp_item_is_valid (GIMP_ITEM (preview->view.drawable));
}

static void
open_scene (AcuityPreview *preview)
{
  AcuityScene *scene = acuity_scene_new (&preview->view);
  const AcuityScene *last = preview->result.scene;
  const gboolean is_new = !last || !acuity_scenes_are_alike (last, scene);

  acuity_painter_set_scene (&preview->original, scene,
                            (AcuityRect){ 0, 0, scene->place.width, scene->place.height });
  acuity_painter_set_scene (&preview->result, scene, scene->area);
  preview->canvas.drawing.original = preview->original.blocks;
  preview->canvas.drawing.result = preview->result.blocks;
  preview->is_stale |= is_new;
  if (is_new)
    acuity_canvas_start (&preview->canvas, first_viewport (scene, preview->view.filter->product));
  acuity_scene_release (scene);
}

/* ---- Computing ---- */

gboolean
acuity_preview_is_on (const AcuityPreview *preview)
{
  return preview->canvas.drawing.shows_result;
}

/* Nothing is computed until the window has its size. */
static void
update (AcuityPreview *preview)
{
  const AcuityView *view = &preview->view;
  GBytes *facts = preview->facts ? *preview->facts : NULL;
  const gboolean can_run
      = view->filter->product != ACUITY_MAKES_POINTS && (facts || !preview->facts);
  const gboolean runs = can_run && has_image (preview) && acuity_preview_is_on (preview)
                        && gtk_widget_get_mapped (preview->canvas.area);

  g_clear_handle_id (&preview->rest, g_source_remove);
  if (preview->is_stale || !runs)
    acuity_painter_look (&preview->result, (AcuitySight){ 0 });
  if (!can_run)
    acuity_blocks_empty (preview->result.blocks);
  if (runs && preview->is_stale)
    {
      open_scene (preview);
      preview->is_stale = FALSE;
      acuity_painter_restart (&preview->result, acuity_moment_new (view, facts),
                              view->sketch ? acuity_moment_new (view->sketch, facts) : NULL);
    }
  if (runs)
    acuity_painter_look (&preview->result, acuity_drawing_sight (&preview->canvas.drawing));
  show_state (preview);
}

void
acuity_preview_refresh (AcuityPreview *preview)
{
  preview->is_stale = TRUE;
  update (preview);
}

static gboolean
rested (gpointer data)
{
  AcuityPreview *preview = data;

  preview->rest = 0;
  update (preview);
  return G_SOURCE_REMOVE;
}

static void
moved (gpointer data)
{
  AcuityPreview *preview = data;
  const AcuityViewport *viewport = &preview->canvas.drawing.viewport;
  /* Translators: a zoom. */
  g_autofree char *zoom = g_strdup_printf (_ ("%.0f%%"), 100 * viewport->zoom);

  gtk_label_set_text (GTK_LABEL (preview->zoom), zoom);
  gtk_widget_set_sensitive (preview->smaller,
                            viewport->zoom > acuity_viewport_least_zoom (viewport));
  gtk_widget_set_sensitive (preview->larger, viewport->zoom < ACUITY_MOST_ZOOM);
  if (has_image (preview))
    acuity_painter_look (&preview->original, acuity_drawing_sight (&preview->canvas.drawing));
  g_clear_handle_id (&preview->rest, g_source_remove);
  preview->rest = g_timeout_add (REST, rested, preview);
}

/* GIMP does not tell whether the pixels have changed. A merge keeps the inputs that it began with.
 */
static void
activated (GtkWindow *window, GParamSpec *spec, AcuityPreview *preview)
{
  const gboolean is_back = preview->was_left && gtk_window_is_active (window);

  preview->was_left = !gtk_window_is_active (window);
  if (is_back && !has_image (preview))
    gtk_dialog_response (GTK_DIALOG (window), GTK_RESPONSE_CANCEL);
  else if (is_back && !preview->view.describe_merge)
    {
      open_scene (preview);
      acuity_painter_restart (&preview->original, NULL, NULL);
      acuity_preview_refresh (preview);
    }
}

static void
toggled (GtkWidget *button, AcuityPreview *preview)
{
  AcuityDrawing *drawing = &preview->canvas.drawing;

  drawing->shows_result = gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (preview->on));
  drawing->is_split = gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (preview->split));
  gtk_widget_set_sensitive (preview->split, drawing->shows_result);
  if (button == preview->on && preview->switched)
    preview->switched (drawing->overlay_data);
  update (preview);
}

/* ---- The widgets ---- */

static GtkWidget *
add_switch (GtkWidget *row, const char *label, const char *help, gboolean is_on)
{
  GtkWidget *button = acuity_pack (row, gtk_check_button_new_with_mnemonic (label), FALSE);

  gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (button), is_on);
  gimp_help_set_help_data (button, help, NULL);
  return button;
}

static GtkWidget *
add_zoom (AcuityPreview *preview, GtkWidget *row, GtkWidget *button, const char *help,
          void (*zoom) (AcuityCanvas *))
{
  gtk_widget_set_focus_on_click (button, FALSE);
  gimp_help_set_help_data (button, help, NULL);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (zoom), &preview->canvas);
  return acuity_pack (row, button, FALSE);
}

static GtkWidget *
controls_new (AcuityPreview *preview)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, ACUITY_SPACING);
  g_autofree char *full = g_strdup_printf (_ ("%.0f%%"), 100.0);

  /* GIMP's own label, with the key that it has in every dialog. */
  preview->on = add_switch (row, g_dgettext ("gimp30-libgimp", "_Preview"),
                            _ ("For a glance at the original, hold the right mouse button on the "
                               "picture"),
                            TRUE);
  preview->split
      = add_switch (row, _ ("Split view"),
                    _ ("Show the original to the left of a line that you can drag"), FALSE);
  g_signal_connect (preview->on, "toggled", G_CALLBACK (toggled), preview);
  g_signal_connect (preview->split, "toggled", G_CALLBACK (toggled), preview);

  preview->zoom = acuity_pack (
      row, g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "width-chars", 6, NULL), TRUE);
  preview->smaller = add_zoom (
      preview, row, gtk_button_new_from_icon_name (GIMP_ICON_ZOOM_OUT, GTK_ICON_SIZE_BUTTON),
      _ ("Zoom out (Ctrl+-, or the mouse wheel)"), acuity_canvas_zoom_out);
  preview->larger = add_zoom (
      preview, row, gtk_button_new_from_icon_name (GIMP_ICON_ZOOM_IN, GTK_ICON_SIZE_BUTTON),
      _ ("Zoom in (Ctrl++, or the mouse wheel)"), acuity_canvas_zoom_in);
  add_zoom (preview, row, gtk_button_new_with_label (_ ("Fit")),
            _ ("Fit the picture in the preview (Ctrl+0)"), acuity_canvas_zoom_to_fit);
  add_zoom (preview, row, gtk_button_new_with_label (full),
            _ ("Show the picture at full size (Ctrl+1)"), acuity_canvas_zoom_to_full);
  return row;
}

static GtkWidget *
status_new (AcuityPreview *preview)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, ACUITY_SPACING);

  preview->status = acuity_pack (row, acuity_note_new (), TRUE);
  preview->progress = acuity_pack (
      row,
      g_object_new (GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, "no-show-all", TRUE, NULL),
      FALSE);
  return row;
}

static void
enlarge (GtkWidget *window)
{
  GdkMonitor *monitor = gimp_get_monitor_at_pointer ();
  GdkRectangle room = { 0 };

  if (monitor)
    gdk_monitor_get_workarea (monitor, &room);
  gtk_window_set_default_size (GTK_WINDOW (window),
                               MIN ((int)(SCREEN_SHARE * room.width), MOST_WIDTH),
                               MIN ((int)(SCREEN_SHARE * room.height), MOST_HEIGHT));
}

AcuityPreview *
acuity_preview_new (GtkWidget *box, const AcuityView *view, GBytes *const *facts)
{
  AcuityPreview *preview = g_new (AcuityPreview, 1);
  GtkWidget *window = gtk_widget_get_toplevel (box);

  *preview = (AcuityPreview){
    *view,
    facts,
    .original = { ORIGINAL_BYTES, view->threads, show_state, preview },
    .result = { RESULT_BYTES, view->threads, show_state, preview },
    .canvas = { { .shows_result = TRUE, .divider = 0.5 }, moved, preview },
  };
  gtk_widget_show_all (acuity_pack (box, acuity_canvas_init (&preview->canvas), TRUE));
  gtk_widget_show_all (acuity_pack (box, controls_new (preview), FALSE));
  gtk_widget_show_all (acuity_pack (box, status_new (preview), FALSE));
  open_scene (preview);
  g_signal_connect (window, "notify::is-active", G_CALLBACK (activated), preview);
  enlarge (window);
  return preview;
}

void
acuity_preview_set_overlay (AcuityPreview *preview, AcuityOverlayFunc draw,
                            void (*switched) (gpointer data), gpointer data)
{
  preview->canvas.drawing.overlay = draw;
  preview->canvas.drawing.overlay_data = data;
  preview->switched = switched;
}

void
acuity_preview_free (AcuityPreview *preview)
{
  g_signal_handlers_disconnect_by_data (gtk_widget_get_toplevel (preview->on), preview);
  acuity_canvas_clear (&preview->canvas);
  g_clear_handle_id (&preview->rest, g_source_remove);
  g_clear_handle_id (&preview->tick, g_source_remove);
  acuity_painter_look (&preview->result, (AcuitySight){ 0 });
  acuity_painter_clear (&preview->original);
  acuity_painter_clear (&preview->result);
  g_free (preview);
}
