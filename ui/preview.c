#include "ui/preview.h"

#include "core/error.h"
#include "ui/background.h"

struct AcuityPreview
{
  AcuityView view;
  GBytes *const *facts;
  const Babl *format; /* The drawable's. Live filters may add alpha to it. */
  GimpPreview *widget;
  GtkWidget *status;
  AcuityBackground background;
};

typedef struct
{
  AcuitySnapshot snapshot;
  guint8 *pixels; /* Of the task's area, in the format of its sink. */
} Request;

static void
compute (gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  AcuityTask *task = &request->snapshot.task;
  AcuitySurface sink;

  if (task->inputs)
    {
      const AcuitySurface *source = task->inputs->surface;

      request->pixels
          = g_malloc_n ((gsize)task->area.width * task->area.height, source->pixel_bytes);
      sink = acuity_surface_for_memory (request->pixels, source->width, source->height,
                                        source->pixel_bytes);
      sink.held = task->area;
      sink.memory.stride = (gsize)task->area.width * source->pixel_bytes;
      task->sink = (AcuityLayer){ &sink, task->inputs->format };
    }
  acuity_snapshot_run (&request->snapshot, cancellable);
  task->sink.surface = NULL;
}

/* What GimpDrawablePreview draws for a drawable of this format. */
static const Babl *
display_format (const AcuityPreview *preview)
{
  static const char *const names[] = { "Y' u8", "Y'A u8", "R'G'B' u8", "R'G'B'A u8" };

  if (!GIMP_IS_LAYER (preview->view.drawable)
      && acuity_stored_space (preview->format) == ACUITY_SPACE_LINEAR)
    return babl_format ("Y u8");
  return babl_format (names[babl_format_get_n_components (preview->format) - 1]);
}

static AcuityRect
visible_area (const AcuityPreview *preview)
{
  AcuityRect area;

  gimp_preview_get_position (preview->widget, &area.x, &area.y);
  gimp_preview_get_size (preview->widget, &area.width, &area.height);
  return area;
}

static void
show (gpointer data, gpointer user_data)
{
  const Request *request = data;
  const AcuityPreview *preview = user_data;
  const Babl *format = display_format (preview);
  int stride = request->snapshot.task.area.width * babl_format_get_bytes_per_pixel (format);
  g_autofree guint8 *bytes = g_malloc_n (stride, request->snapshot.task.area.height);
  AcuityRect now = visible_area (preview);

  acuity_note_set (preview->status, request->snapshot.status, request->snapshot.error != NULL);
  if (request->snapshot.error || memcmp (&now, &request->snapshot.task.area, sizeof now) != 0
      || !gimp_preview_get_update (preview->widget))
    return;
  babl_process (babl_fish (request->snapshot.task.sink.format, format), request->pixels, bytes,
                (long)now.width * now.height);
  gimp_preview_draw_buffer (preview->widget, bytes, stride);
}

static void
request_free (gpointer data)
{
  Request *request = data;

  acuity_snapshot_clear (&request->snapshot);
  g_free (request->pixels);
  g_free (request);
}

static void
start (AcuityPreview *preview)
{
  GimpDrawable *drawable = preview->view.drawable;
  AcuityRect area = acuity_rect_intersect (visible_area (preview),
                                           (AcuityRect){ 0, 0, gimp_drawable_get_width (drawable),
                                                         gimp_drawable_get_height (drawable) });
  Request *request = NULL;

  if (area.width > 0 && area.height > 0 && (!preview->facts || *preview->facts))
    {
      request = g_new0 (Request, 1);
      acuity_snapshot_init (&request->snapshot, &preview->view,
                            preview->facts ? *preview->facts : NULL);
      request->snapshot.task.area = area;
    }
  else
    gimp_preview_draw (preview->widget); /* The layer as it is. */
  acuity_note_set (preview->status, request ? _ ("Computing…") : "", FALSE);
  acuity_background_request (&preview->background, request);
}

AcuityPreview *
acuity_preview_new (GtkWidget *box, const AcuityView *view, GBytes *const *facts)
{
  AcuityPreview *preview = g_new (AcuityPreview, 1);
  GtkWidget *widget
      = acuity_pack (box, gimp_drawable_preview_new_from_drawable (view->drawable), TRUE);

  *preview = (AcuityPreview){
    .view = *view,
    .facts = facts,
    .format = gimp_drawable_get_format (view->drawable),
    .widget = GIMP_PREVIEW (widget),
    .status = acuity_pack (box, acuity_note_new (), FALSE),
    .background = { compute, show, request_free, preview },
  };
  gtk_widget_set_size_request (widget, 390, 420);
  gtk_widget_show (widget);
  gtk_widget_show (preview->status);
  g_signal_connect_swapped (widget, "invalidated", G_CALLBACK (start), preview);
  return preview;
}

/* Unlike gimp_preview_invalidate(), this keeps the last result on view until the next is ready. */
void
acuity_preview_refresh (AcuityPreview *preview)
{
  if (gimp_preview_get_update (preview->widget))
    start (preview);
}

void
acuity_preview_free (AcuityPreview *preview)
{
  g_signal_handlers_disconnect_by_data (preview->widget, preview);
  acuity_background_stop (&preview->background);
  g_free (preview);
}
