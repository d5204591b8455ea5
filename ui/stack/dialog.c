#include "ui/stack/dialog.h"

#include "core/device.h"
#include "core/error.h"
#include "ui/background.h"
#include "ui/form.h"

static const char *const advice[] = {
  [ACUITY_STACK_MEAN] = N_ ("Takes the most noise out of a burst. Whatever moved leaves a trace."),
  [ACUITY_STACK_MEDIAN]
  = N_ ("Removes whatever is in fewer than half of the layers, such as passers-by."),
  [ACUITY_STACK_CLIPPED_MEAN]
  = N_ ("Nearly as smooth as the mean, and leaves out passers-by, satellites and hot pixels."),
  [ACUITY_STACK_MINIMUM] = N_ ("Keeps the darkest value of each channel."),
  [ACUITY_STACK_MAXIMUM] = N_ ("Keeps the lightest value of each channel, as for star trails."),
  [ACUITY_STACK_FOCUS]
  = N_ ("Takes each part of the picture from the layers that have it sharpest."),
  [ACUITY_STACK_EXPOSURE]
  = N_ ("Takes each part of the picture from the layers that expose it best."),
  [ACUITY_STACK_BURST]
  = N_ ("Takes the noise out of a burst. Whatever moved is shown as in the reference."),
  [ACUITY_STACK_HDR]
  = N_ ("Gives the scene's own light, with values over 1. The image gets floating "
        "point precision."),
};

typedef struct
{
  const AcuityForm *form;
  const AcuityStackView *view;
  GtkWidget *area, *count, *advice;
  GtkWidget *space, *clip, *brightness, *raise;
  AcuityBackground background;
} Dialog;

/* ---- The preview: the whole picture, since a blend has no local result ---- */

typedef struct
{
  const AcuityStackView *view;
  AcuityStackSettings settings;
  int count;
  guint8 *pixels; /* To display. */
  GError *error;
} Request;

static void
compute (gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  const AcuityStackView *view = request->view;
  const Babl *model = view->layers[0].format;
  const Babl *format = babl_format_with_space (
      babl_get_model_flags (model) & BABL_MODEL_FLAG_GRAY ? "Y'A u8" : "R'G'B'A u8", model);
  const gsize count = (gsize)view->width * view->height;
  g_autofree guint8 *pixels = g_malloc0_n (count, 4);
  AcuitySurface sink = acuity_surface_for_memory (pixels, view->width, view->height,
                                                  babl_format_get_bytes_per_pixel (format));
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (view->threads);

  job.cancellable = cancellable;
  request->settings.device = ACUITY_DEVICE_CPU;
  acuity_run (&(AcuityTask){ &acuity_stack_filter,
                             &request->settings,
                             view->layers,
                             2 * request->count,
                             { &sink, format } },
              &job, &request->error);
  request->pixels = g_malloc_n (count, 4);
  babl_process (babl_fish (format, "R'G'B'A u8"), pixels, request->pixels, (long)count);
}

static void
show (gpointer data, gpointer user_data)
{
  const Request *request = data;
  const Dialog *dialog = user_data;

  if (request->error)
    acuity_note_set (dialog->advice, request->error->message, TRUE);
  gimp_preview_area_draw (GIMP_PREVIEW_AREA (dialog->area), 0, 0, dialog->view->width,
                          dialog->view->height, GIMP_RGBA_IMAGE, request->pixels,
                          4 * dialog->view->width);
}

static void
request_free (gpointer data)
{
  Request *request = data;

  g_clear_error (&request->error);
  g_free (request->pixels);
  g_free (request);
}

static void
refresh (gpointer data, const char *name)
{
  Dialog *dialog = data;
  Request *request = g_new0 (Request, 1);
  g_autofree char *count = NULL;
  int mode;

  request->view = dialog->view;
  acuity_params_read (acuity_stack_params, G_OBJECT (dialog->form->config), &request->settings);
  mode = request->settings.mode;
  request->count
      = dialog->view->count - (request->settings.include_unaligned ? 0 : dialog->view->unaligned);
  count = g_strdup_printf (
      g_dngettext (
          GETTEXT_PACKAGE, "%d layer becomes a new one, at the top. Align hand-held shots first.",
          "%d layers become a new one, at the top. Align hand-held shots first.", request->count),
      request->count);
  acuity_note_set (dialog->count, count, FALSE);
  acuity_form_allow_ok (dialog->form, request->count >= 2);
  gtk_widget_set_visible (dialog->raise,
                          dialog->view->can_raise && acuity_stack_mode_averages (mode));
  gtk_widget_set_visible (dialog->space, mode <= ACUITY_STACK_CLIPPED_MEAN);
  gtk_widget_set_visible (dialog->clip, mode == ACUITY_STACK_CLIPPED_MEAN);
  gtk_widget_set_visible (dialog->brightness, mode == ACUITY_STACK_EXPOSURE);
  acuity_note_set (dialog->advice, _ (advice[mode]), FALSE);
  acuity_background_request (&dialog->background, request);
}

/* ---- The window ---- */

gboolean
acuity_stack_dialog_run (GimpProcedureConfig *config, const AcuityStackView *view)
{
  g_auto (AcuityForm) form = acuity_form_new (config, acuity_stack_params, _ ("Stack Layers"), 0);
  Dialog dialog = { &form, view, .background = { compute, show, request_free, &dialog } };
  gboolean accepted;

  dialog.area = acuity_pack (form.preview, gimp_preview_area_new (), TRUE);
  g_object_set (dialog.area, "width-request", view->width, "height-request", view->height, "halign",
                GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, NULL);
  dialog.count = acuity_pack (form.preview, acuity_note_new (), FALSE);
  gtk_widget_set_size_request (form.preview, ACUITY_STACK_PREVIEW_SIDE, -1);
  gtk_widget_show_all (form.preview);

  acuity_form_add (&form, "mode");
  dialog.space = acuity_form_add (&form, "space");
  dialog.clip = acuity_form_add (&form, "clip");
  dialog.brightness = acuity_form_add (&form, "brightness");
  dialog.raise = acuity_form_add (&form, "raise-precision");
  if (view->unaligned > 0)
    acuity_form_add (&form, "include-unaligned");
  dialog.advice = acuity_form_add_note (&form);

  accepted = acuity_form_run (&form, refresh, &dialog);
  acuity_background_stop (&dialog.background);
  return accepted;
}
