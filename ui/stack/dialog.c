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
  [ACUITY_STACK_HDR] = N_ (
      "Gives the light of the scene, with values over 1. The image gets floating-point precision."),
};

typedef struct
{
  const AcuityForm *form;
  const AcuityStackDialog *setup;
  GtkWidget *count, *advice;
  GtkWidget *reference, *deghost, *result, *space, *clip, *brightness, *raise;
  GtkComboBox *references;
  AcuityPreview *preview;
} Dialog;

/* ---- The reference: automatic, or a layer from the top down ---- */

static void
store_reference (const Dialog *dialog)
{
  const int row = gtk_combo_box_get_active (dialog->references);

  g_object_set (dialog->form->config, "reference",
                row > 0 ? dialog->setup->layers[dialog->setup->count - row] : NULL, NULL);
}

static void
show_reference (const Dialog *dialog)
{
  g_autoptr (GimpLayer) reference = NULL;
  int row = dialog->setup->count;

  g_object_get (dialog->form->config, "reference", &reference, NULL);
  while (row > 0 && dialog->setup->layers[dialog->setup->count - row] != reference)
    row--;
  gtk_combo_box_set_active (dialog->references, row);
}

static GtkWidget *
references_new (Dialog *dialog)
{
  const AcuityParam *param = acuity_params_find (acuity_stack_params, "reference");
  GtkWidget *combo = gtk_combo_box_text_new ();
  g_autoptr (GList) cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (combo));

  g_object_set (cells->data, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (combo), _ ("Automatic"));
  for (int i = dialog->setup->count - 1; i >= 0; i--)
    {
      g_autofree char *name = gimp_item_get_name (GIMP_ITEM (dialog->setup->layers[i]));

      gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (combo), name);
    }
  gimp_help_set_help_data (combo, _ (param->help), NULL);
  dialog->references = GTK_COMBO_BOX (combo);
  show_reference (dialog);
  g_signal_connect_swapped (combo, "changed", G_CALLBACK (store_reference), dialog);
  return acuity_labelled (combo, _ (param->label), dialog->form->labels);
}

/* ---- The window ---- */

static void
refresh (gpointer data, const char *name)
{
  const Dialog *dialog = data;
  AcuityStackSettings settings;
  g_autofree char *text = NULL;
  int count;
  int mode;
  gboolean can_keep_ghosts;

  acuity_params_read (acuity_stack_params, G_OBJECT (dialog->form->config), &settings);
  mode = settings.mode;
  can_keep_ghosts = acuity_stack_mode_is_guided (mode) && mode != ACUITY_STACK_BURST;
  count = dialog->setup->count - (settings.include_unaligned ? 0 : dialog->setup->unaligned);
  text = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE,
                   "%d layer becomes a new one, at the top. Align hand-held shots first.",
                   "%d layers become a new one, at the top. Align hand-held shots first.", count),
      count);
  acuity_note_set (dialog->count, text, FALSE);
  acuity_form_allow_ok (dialog->form, count >= 2);
  gtk_widget_set_visible (dialog->raise,
                          dialog->setup->can_raise && acuity_stack_gains_from_16_bits (&settings));
  gtk_widget_set_visible (dialog->deghost, can_keep_ghosts);
  gtk_widget_set_visible (dialog->reference,
                          mode == ACUITY_STACK_BURST || (can_keep_ghosts && settings.deghost));
  gtk_widget_set_visible (dialog->result, mode == ACUITY_STACK_FOCUS);
  show_reference (dialog);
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
  dialog.result = acuity_form_add (&form, "result");
  dialog.deghost = acuity_form_add (&form, "deghost");
  dialog.reference = acuity_pack (form.settings, references_new (&dialog), FALSE);
  gtk_widget_show_all (dialog.reference);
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
