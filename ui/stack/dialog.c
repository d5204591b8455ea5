#include "ui/stack/dialog.h"

#include "core/error.h"
#include "ui/form.h"
#include "ui/preview.h"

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
  const AcuityStackDialog *setup;
  GtkWidget *count, *advice;
  GtkWidget *space, *clip, *brightness, *raise;
  AcuityPreview *preview;
} Dialog;

static void
refresh (gpointer data, const char *name)
{
  const Dialog *dialog = data;
  AcuityStackSettings settings;
  g_autofree char *text = NULL;
  int count;
  int mode;

  acuity_params_read (acuity_stack_params, G_OBJECT (dialog->form->config), &settings);
  mode = settings.mode;
  count = dialog->setup->count - (settings.include_unaligned ? 0 : dialog->setup->unaligned);
  text = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE,
                   "%d layer becomes a new one, at the top. Align hand-held shots first.",
                   "%d layers become a new one, at the top. Align hand-held shots first.", count),
      count);
  acuity_note_set (dialog->count, text, FALSE);
  acuity_form_allow_ok (dialog->form, count >= 2);
  gtk_widget_set_visible (dialog->raise,
                          dialog->setup->can_raise && acuity_stack_mode_averages (mode));
  gtk_widget_set_visible (dialog->space, mode <= ACUITY_STACK_CLIPPED_MEAN);
  gtk_widget_set_visible (dialog->clip, mode == ACUITY_STACK_CLIPPED_MEAN);
  gtk_widget_set_visible (dialog->brightness, mode == ACUITY_STACK_EXPOSURE);
  acuity_note_set (dialog->advice, _ (advice[mode]), FALSE);
  acuity_preview_refresh (dialog->preview);
}

gboolean
acuity_stack_dialog_run (const AcuityStackDialog *setup)
{
  g_auto (AcuityForm) form
      = acuity_form_new (setup->view->config, acuity_stack_params, _ ("Stack Layers"), 0);
  Dialog dialog = { &form, setup };
  gboolean accepted;

  acuity_form_add (&form, "mode");
  dialog.space = acuity_form_add (&form, "space");
  dialog.clip = acuity_form_add (&form, "clip");
  dialog.brightness = acuity_form_add (&form, "brightness");
  dialog.raise = acuity_form_add (&form, "raise-precision");
  if (setup->unaligned > 0)
    acuity_form_add (&form, "include-unaligned");
  dialog.advice = acuity_form_add_note (&form);
  dialog.count = acuity_pack (form.settings, acuity_note_new (), FALSE);
  dialog.preview = acuity_preview_new (form.preview, setup->view, NULL);

  accepted = acuity_form_run (&form, refresh, &dialog);
  acuity_preview_free (dialog.preview);
  return accepted;
}
