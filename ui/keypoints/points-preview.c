#include "ui/keypoints/points-preview.h"

#include "core/error.h"
#include "core/filters/keypoints/overlay.h"
#include "ui/background.h"
#include "ui/preview.h"

/* More points than one in this many pixels would hide the picture. */
#define PIXELS_A_POINT 150

struct AcuityPointsPreview
{
  AcuityView view;
  AcuityRect area;
  AcuityPreview *picture;
  GtkWidget *count, *hint;

  AcuitySiftSettings settings;
  int device;
  gboolean is_stale; /* The points are not those of the settings. */
  AcuityBackground background;
  GArray *points; /* AcuityKeypoint, the largest first. */
};

/* ---- Finding ---- */

typedef struct
{
  AcuitySnapshot snapshot;
  GArray *points;
  GError *error;
} Search;

static int
largest_first (gconstpointer a, gconstpointer b)
{
  float difference = ((const AcuityKeypoint *)b)->scale - ((const AcuityKeypoint *)a)->scale;

  return (difference > 0) - (difference < 0);
}

static void
find (gpointer data, GCancellable *cancellable)
{
  Search *search = data;
  gconstpointer points;
  gsize bytes;

  if (!acuity_snapshot_run (&search->snapshot, cancellable, &search->error))
    return;
  points = g_bytes_get_data (search->snapshot.task.reports->pdata[ACUITY_REPORT_POINTS], &bytes);
  search->points = g_array_new (FALSE, FALSE, sizeof (AcuityKeypoint));
  g_array_append_vals (search->points, points, bytes / sizeof (AcuityKeypoint));
  g_array_sort (search->points, largest_first);
}

static void
show (gpointer data, gpointer user_data)
{
  Search *search = data;
  AcuityPointsPreview *preview = user_data;
  const int count = search->points ? (int)search->points->len : 0;
  g_autofree char *text = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%d keypoint", "%d keypoints", count), count);
  const char *status
      = count > 0 ? search->snapshot.status : acuity_keypoints_explain_nothing (preview->area);

  g_clear_pointer (&preview->points, g_array_unref);
  preview->points = g_steal_pointer (&search->points);
  preview->is_stale = FALSE;
  gtk_label_set_text (GTK_LABEL (preview->count), search->error ? "" : text);
  gtk_label_set_text (GTK_LABEL (preview->hint), "");
  acuity_preview_tell (preview->picture, search->error ? search->error->message : status,
                       search->error != NULL);
}

static void
search_free (gpointer data)
{
  Search *search = data;

  acuity_snapshot_clear (&search->snapshot);
  g_clear_pointer (&search->points, g_array_unref);
  g_clear_error (&search->error);
  g_free (search);
}

/* It only finds the points. */
static Search *
search_new (const AcuityPointsPreview *preview)
{
  Search *search = g_new0 (Search, 1);
  AcuityKeypointSettings *settings;

  acuity_snapshot_init (&search->snapshot, &preview->view, NULL);
  search->snapshot.task.area = preview->area;
  settings = (gpointer)search->snapshot.task.settings;
  acuity_params_clear (acuity_keypoint_params, settings);
  settings->overlay = ACUITY_OVERLAY_NONE;
  settings->patch_sheet = FALSE;
  return search;
}

static void
update (gpointer data)
{
  AcuityPointsPreview *preview = data;
  const gboolean is_on = acuity_preview_is_on (preview->picture);

  if (!preview->is_stale)
    return;
  if (!is_on)
    {
      g_clear_pointer (&preview->points, g_array_unref);
      gtk_label_set_text (GTK_LABEL (preview->count), "");
      gtk_label_set_text (GTK_LABEL (preview->hint), "");
    }
  acuity_preview_tell (preview->picture, is_on ? _ ("Computing…") : "", FALSE);
  acuity_background_request (&preview->background, is_on ? search_new (preview) : NULL);
}

/* ---- Drawing ---- */

/* Whether its circle or its tick may pass through a frame of this size. */
static gboolean
is_on_view (const AcuityKeypoint *point, AcuityRect frame)
{
  const double radius = ACUITY_OVERLAY_RADIUS * point->scale;
  const double reach = hypot (frame.width, frame.height) / 2;
  const double x = frame.width / 2.0 - point->x;
  const double y = frame.height / 2.0 - point->y;

  return fabs (x) < frame.width / 2.0 + radius && fabs (y) < frame.height / 2.0 + radius
         && (hypot (x, y) > radius - reach
             || fabs (y * cosf (point->angle) - x * sinf (point->angle)) < reach);
}

/* Up to `most`, in the frame's own pixels. */
static GArray *
points_on_view (const GArray *found, const AcuityViewport *viewport, AcuityRect frame, guint most)
{
  const AcuityRect place = acuity_viewport_place (viewport);
  GArray *points = g_array_new (FALSE, FALSE, sizeof (AcuityKeypoint));

  for (guint i = 0; i < found->len && points->len < most; i++)
    {
      AcuityKeypoint point = g_array_index (found, AcuityKeypoint, i);

      point.x = (float)(point.x * viewport->zoom + place.x - frame.x);
      point.y = (float)(point.y * viewport->zoom + place.y - frame.y);
      point.scale *= (float)viewport->zoom;
      if (is_on_view (&point, frame))
        g_array_append_val (points, point);
    }
  return points;
}

static void
write_surface (AcuityRect rect, AcuityPixels pixels, gpointer surface)
{
  const int stride = cairo_image_surface_get_stride (surface);

  babl_process_rows (
      babl_fish (ACUITY_OVERLAY_FORMAT, "cairo-ARGB32"), pixels.data, (int)pixels.stride,
      cairo_image_surface_get_data (surface) + (gsize)rect.y * stride + (gsize)4 * rect.x, stride,
      rect.width, rect.height);
}

static void
draw_points (cairo_t *cairo, const AcuityViewport *viewport, gpointer data)
{
  const AcuityPointsPreview *preview = data;
  const AcuityRect frame = acuity_viewport_frame (viewport);
  const guint room = frame.width * frame.height / PIXELS_A_POINT + 100;
  g_autoptr (GArray) points
      = preview->points ? points_on_view (preview->points, viewport, frame, room + 1) : NULL;
  const char *hint = points && points->len > room ? _ ("Zoom in to see the smaller ones.") : "";
  cairo_surface_t *surface;

  if (!g_str_equal (hint, gtk_label_get_text (GTK_LABEL (preview->hint))))
    gtk_label_set_text (GTK_LABEL (preview->hint), hint);
  if (!points)
    return;
  surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, frame.width, frame.height);
  if (cairo_image_surface_get_data (surface))
    acuity_sift_draw_overlay (
        &(AcuityKeypoints){ (int)MIN (points->len, room), (gpointer)points->data },
        &(AcuitySurface){ frame.width, frame.height, 4, NULL, write_surface, surface, TRUE },
        &(AcuityJob)ACUITY_JOB_INIT (preview->view.threads), NULL);
  cairo_surface_mark_dirty (surface);
  cairo_set_source_surface (cairo, surface, frame.x, frame.y);
  cairo_paint (cairo);
  cairo_surface_destroy (surface);
}

AcuityPointsPreview *
acuity_points_preview_new (GtkWidget *box, const AcuityView *view, AcuityRect area)
{
  AcuityPointsPreview *preview = g_new (AcuityPointsPreview, 1);
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, ACUITY_SPACING);

  *preview = (AcuityPointsPreview){
    .view = *view,
    .area = area,
    .picture = acuity_preview_new (box, view, NULL),
    .background = { find, show, search_free, preview },
  };
  acuity_preview_set_overlay (preview->picture, draw_points, update, preview);
  preview->count = acuity_pack (row, gtk_label_new (NULL), FALSE);
  preview->hint = acuity_pack (row, acuity_note_new (), TRUE);
  gimp_label_set_attributes (GTK_LABEL (preview->count), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
  gtk_widget_show_all (acuity_pack (box, row, FALSE));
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
  preview->is_stale = TRUE;
  update (preview);
}

void
acuity_points_preview_free (AcuityPointsPreview *preview)
{
  acuity_background_stop (&preview->background);
  acuity_preview_free (preview->picture);
  g_clear_pointer (&preview->points, g_array_unref);
  g_free (preview);
}
