#include "ui/keypoints/points-preview.h"

#include "core/error.h"
#include "core/filters/keypoints/overlay.h"
#include "ui/background.h"

/* More points than one in this many pixels would hide the picture. */
#define PIXELS_A_POINT 150

struct AcuityPointsPreview
{
  AcuityView view;
  AcuityRect area;
  GimpPreview *widget;
  GtkWidget *count, *status, *hint;

  AcuitySiftSettings settings;
  int device;
  AcuityBackground background;
  GBytes *points; /* AcuityKeypoint */
};

/* ---- Finding ---- */

static void
find (gpointer snapshot, GCancellable *cancellable)
{
  acuity_snapshot_run (snapshot, cancellable);
}

static int
count_points (GBytes *points)
{
  return points ? (int)(g_bytes_get_size (points) / sizeof (AcuityKeypoint)) : 0;
}

static void
set_points (AcuityPointsPreview *preview, GBytes *points)
{
  int count = count_points (points);
  g_autofree char *text = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%d keypoint", "%d keypoints", count), count);

  g_bytes_unref (preview->points);
  preview->points = points ? g_bytes_ref (points) : NULL;
  gtk_label_set_text (GTK_LABEL (preview->count), points ? text : "");
  gtk_label_set_text (GTK_LABEL (preview->hint), "");
  gtk_widget_queue_draw (gimp_preview_get_area (preview->widget));
}

static void
show (gpointer data, gpointer user_data)
{
  const AcuitySnapshot *snapshot = data;
  AcuityPointsPreview *preview = user_data;
  GBytes *points = snapshot->error ? NULL : snapshot->task.reports->pdata[ACUITY_REPORT_POINTS];
  gboolean is_empty = points && count_points (points) == 0;

  acuity_note_set (preview->status,
                   is_empty ? acuity_keypoints_explain_nothing (preview->area) : snapshot->status,
                   !points);
  set_points (preview, points);
}

static void
snapshot_free (gpointer snapshot)
{
  acuity_snapshot_clear (snapshot);
  g_free (snapshot);
}

/* It only finds the points. */
static AcuitySnapshot *
snapshot_new (const AcuityPointsPreview *preview)
{
  AcuitySnapshot *snapshot = g_new (AcuitySnapshot, 1);
  AcuityKeypointSettings *settings;

  acuity_snapshot_init (snapshot, &preview->view, NULL);
  snapshot->task.area = preview->area;
  settings = (gpointer)snapshot->task.settings;
  acuity_params_clear (acuity_keypoint_params, settings);
  settings->overlay = ACUITY_OVERLAY_NONE;
  settings->patch_sheet = FALSE;
  return snapshot;
}

static void
start (AcuityPointsPreview *preview)
{
  gboolean is_on = gimp_preview_get_update (preview->widget);

  if (!is_on)
    set_points (preview, NULL);
  acuity_note_set (preview->status, is_on ? _ ("Computing…") : "", FALSE);
  acuity_background_request (&preview->background, is_on ? snapshot_new (preview) : NULL);
}

/* ---- Drawing ---- */

static int
largest_first (gconstpointer a, gconstpointer b)
{
  float difference = ((const AcuityKeypoint *)b)->scale - ((const AcuityKeypoint *)a)->scale;

  return (difference > 0) - (difference < 0);
}

/* What the widget shows of the layer. */
typedef struct
{
  int x, y; /* The layer's pixel at its corner. */
  double scale;
  int width, height; /* Of its part that the layer fills. */
} View;

/* GIMP scales both ways alike, and fills what is left over by repeating the layer's edge. */
static View
view_of (const AcuityPointsPreview *preview, int width, int height)
{
  AcuityRect area = preview->area;
  double zoom = gimp_zoom_preview_get_factor (GIMP_ZOOM_PREVIEW (preview->widget));
  View view = { .scale = MIN ((double)width / MAX ((int)(area.width / zoom), 1),
                              (double)height / MAX ((int)(area.height / zoom), 1)) };

  gimp_preview_untransform (preview->widget, 0, 0, &view.x, &view.y);
  view.width = (int)MIN (width, ceil ((area.x + area.width - view.x) * view.scale));
  view.height = (int)MIN (height, ceil ((area.y + area.height - view.y) * view.scale));
  return view;
}

/* In the preview's own pixels. */
static GArray *
points_on_view (GBytes *found, View view)
{
  GArray *points = g_array_new (FALSE, FALSE, sizeof (AcuityKeypoint));

  for (int i = 0; i < count_points (found); i++)
    {
      AcuityKeypoint point = ((const AcuityKeypoint *)g_bytes_get_data (found, NULL))[i];

      point.x = (float)((point.x - view.x) * view.scale);
      point.y = (float)((point.y - view.y) * view.scale);
      point.scale *= (float)view.scale;
      if (point.x >= 0 && point.y >= 0 && point.x < view.width && point.y < view.height)
        g_array_append_val (points, point);
    }
  return points;
}

static void
write_pixbuf (AcuityRect rect, AcuityPixels pixels, gpointer pixbuf)
{
  g_autoptr (GdkPixbuf) part
      = gdk_pixbuf_new_from_data (pixels.data, GDK_COLORSPACE_RGB, TRUE, 8, rect.width, rect.height,
                                  (int)pixels.stride, NULL, NULL);

  gdk_pixbuf_copy_area (part, 0, 0, rect.width, rect.height, pixbuf, rect.x, rect.y);
}

static void
draw_points (cairo_t *cairo, const AcuityPointsPreview *preview, View view)
{
  g_autoptr (GArray) points = points_on_view (preview->points, view);
  g_autoptr (GdkPixbuf) pixbuf = NULL;
  AcuitySurface sink = { view.width, view.height, 4, .write = write_pixbuf };
  const char *hint = "";
  guint room = sink.width * sink.height / PIXELS_A_POINT + 100;
  if (points->len > room)
    {
      g_array_sort (points, largest_first);
      g_array_set_size (points, room);
      hint = _ ("Zoom in to see the smaller ones.");
    }
  if (!g_str_equal (hint, gtk_label_get_text (GTK_LABEL (preview->hint))))
    gtk_label_set_text (GTK_LABEL (preview->hint), hint);

  sink.data = pixbuf = gdk_pixbuf_new (GDK_COLORSPACE_RGB, TRUE, 8, sink.width, sink.height);
  gdk_pixbuf_fill (pixbuf, 0);
  acuity_sift_draw_overlay (&(AcuityKeypoints){ (int)points->len, (gpointer)points->data }, &sink,
                            &(AcuityJob){ .threads = 1 }, NULL);
  gdk_cairo_set_source_pixbuf (cairo, pixbuf, 0, 0);
  cairo_paint (cairo);
}

static gboolean
draw (GtkWidget *area, cairo_t *cairo, const AcuityPointsPreview *preview)
{
  GtkStyleContext *window = gtk_widget_get_style_context (gtk_widget_get_toplevel (area));
  int width;
  int height;
  View view;

  gimp_preview_get_size (preview->widget, &width, &height);
  view = view_of (preview, width, height);
  if (view.width < 1 || view.height < 1)
    return FALSE;
  cairo_save (cairo);
  cairo_translate (cairo, (gtk_widget_get_allocated_width (area) - width) >> 1,
                   (gtk_widget_get_allocated_height (area) - height) >> 1);
  gtk_render_background (window, cairo, view.width, 0, width - view.width, height);
  gtk_render_background (window, cairo, 0, view.height, width, height - view.height);
  if (preview->points)
    draw_points (cairo, preview, view);
  cairo_restore (cairo);
  return FALSE;
}

AcuityPointsPreview *
acuity_points_preview_new (GtkWidget *box, const AcuityView *view, AcuityRect area)
{
  AcuityPointsPreview *preview = g_new (AcuityPointsPreview, 1);
  GtkWidget *widget = acuity_pack (box, gimp_zoom_preview_new_from_drawable (view->drawable), TRUE);
  GtkWidget *row
      = acuity_pack (box, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, ACUITY_SPACING), FALSE);

  *preview = (AcuityPointsPreview){
    .view = *view,
    .area = area,
    .widget = GIMP_PREVIEW (widget),
    .background = { find, show, snapshot_free, preview },
  };
  preview->count = acuity_pack (row, gtk_label_new (NULL), FALSE);
  preview->hint = acuity_pack (row, acuity_note_new (), TRUE);
  preview->status = acuity_pack (box, acuity_note_new (), FALSE);
  gimp_label_set_attributes (GTK_LABEL (preview->count), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
  gtk_widget_set_size_request (widget, 540, 418);
  gtk_widget_set_size_request (preview->status, -1, 36);
  gtk_widget_show (widget);
  gtk_widget_show_all (row);
  gtk_widget_show (preview->status);
  g_signal_connect_swapped (widget, "notify::update", G_CALLBACK (start), preview);
  g_signal_connect_after (gimp_preview_get_area (preview->widget), "draw", G_CALLBACK (draw),
                          preview);
  return preview;
}

void
acuity_points_preview_set (AcuityPointsPreview *preview, const AcuityKeypointSettings *all)
{
  const AcuitySiftSettings *settings = &all->sift;
  const AcuitySiftSettings *last = &preview->settings;

  if (settings->octave_layers == last->octave_layers && settings->contrast == last->contrast
      && settings->edge == last->edge && settings->sigma == last->sigma
      && settings->upscale == last->upscale && settings->max_keypoints == last->max_keypoints
      && all->device == preview->device)
    return;
  preview->settings = *settings;
  preview->device = all->device;
  start (preview);
}

void
acuity_points_preview_free (AcuityPointsPreview *preview)
{
  g_signal_handlers_disconnect_by_data (preview->widget, preview);
  g_signal_handlers_disconnect_by_data (gimp_preview_get_area (preview->widget), preview);
  acuity_background_stop (&preview->background);
  g_bytes_unref (preview->points);
  g_free (preview);
}
