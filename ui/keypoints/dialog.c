#include "ui/keypoints/dialog.h"

#include "core/error.h"
#include "core/filters/keypoints/export.h"
#include "core/filters/keypoints/outputs.h"
#include "ui/form.h"
#include "ui/keypoints/points-preview.h"
#include "ui/save-field.h"

typedef struct
{
  GimpProcedureConfig *config;
  const AcuityForm *form;
  GtkWidget *format, *magnification, *problem;
  AcuityPointsPreview *preview;
} Dialog;

static void
refresh_preview (const Dialog *dialog)
{
  AcuitySiftSettings settings;

  acuity_params_read (acuity_sift_params, G_OBJECT (dialog->config), &settings);
  acuity_points_preview_set (dialog->preview, &settings);
}

/* OK is closed while a file could not be written. */
static void
check_outputs (const Dialog *dialog)
{
  g_autoptr (GError) error = NULL;
  g_auto (AcuitySiftOutputs) outputs;
  AcuitySiftSettings settings;

  acuity_params_read (acuity_sift_params, G_OBJECT (dialog->config), &settings);
  acuity_sift_outputs_read (G_OBJECT (dialog->config), &outputs);
  acuity_sift_outputs_check (&outputs, &settings, &error);
  acuity_note_set (dialog->problem, error ? error->message : "", TRUE);
  acuity_form_allow_ok (dialog->form, !error);
  gtk_widget_set_sensitive (dialog->format, outputs.export_file != NULL);
  gtk_widget_set_sensitive (dialog->magnification, outputs.patches_file || outputs.patch_sheet);
}

static void
setting_changed (gpointer dialog, const char *name)
{
  refresh_preview (dialog);
  check_outputs (dialog);
}

/* Only for what the user enters, so that saved settings stay as they were. */
static void
follow_extension (GtkEntry *entry, GObject *config)
{
  static const char *const extensions[][2]
      = { { ".txt", "colmap" }, { ".csv", "csv" }, { ".json", "json" } };
  g_autofree char *name = g_ascii_strdown (gtk_entry_get_text (entry), -1);

  for (gsize i = 0; gtk_widget_is_focus (GTK_WIDGET (entry)) && i < G_N_ELEMENTS (extensions); i++)
    if (g_str_has_suffix (name, extensions[i][0]))
      g_object_set (config, "export-format", extensions[i][1], NULL);
}

static void
add_outputs (Dialog *dialog)
{
  GtkSizeGroup *labels = dialog->form->labels;

  for (const AcuityParam *param = acuity_sift_output_params; param->name; param++)
    {
      GtkEntry *entry = NULL;
      GtkWidget *widget
          = param->type == ACUITY_PARAM_FILE
                ? acuity_save_field_new (G_OBJECT (dialog->config), param, labels, &entry)
                : acuity_param_widget_new (dialog->config, param, labels);

      acuity_pack (dialog->form->settings, widget, FALSE);
      if (g_str_equal (param->name, "export-file"))
        g_signal_connect (entry, "changed", G_CALLBACK (follow_extension), dialog->config);
      else if (g_str_equal (param->name, "export-format"))
        dialog->format = widget;
      else if (g_str_equal (param->name, "patch-magnification"))
        dialog->magnification = widget;
    }
  dialog->problem = acuity_form_add_note (dialog->form);
  gtk_widget_set_size_request (dialog->problem, -1, 54);
}

gboolean
acuity_keypoints_dialog_run (GimpProcedureConfig *config, GimpDrawable *drawable,
                             const AcuitySiftTarget *target, int threads)
{
  g_auto (AcuityForm) form = acuity_form_new (config, acuity_sift_params, _ ("Keypoints"), 0);
  Dialog dialog = { config, &form };
  gboolean accepted;

  for (const AcuityParam *param = acuity_sift_params; param->name; param++)
    if (!g_str_equal (param->name, "device"))
      acuity_form_add (&form, param->name);
  acuity_form_add_line (&form);
  add_outputs (&dialog);
  dialog.preview = acuity_points_preview_new (form.preview, drawable, target, threads);

  accepted = acuity_form_run (&form, setting_changed, &dialog);
  acuity_points_preview_free (dialog.preview);
  return accepted;
}
