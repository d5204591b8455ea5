#include "ui/keypoints/dialog.h"

#include "core/error.h"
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

/* OK is closed while a file could not be written. */
static void
setting_changed (gpointer data, const char *name)
{
  const Dialog *dialog = data;
  g_autoptr (GError) error = NULL;
  AcuityKeypointSettings *settings
      = acuity_settings_new (&acuity_keypoints_filter, G_OBJECT (dialog->config));

  acuity_points_preview_set (dialog->preview, settings);
  acuity_keypoint_settings_check (settings, &error);
  acuity_note_set (dialog->problem, error ? error->message : "", TRUE);
  acuity_form_allow_ok (dialog->form, !error);
  gtk_widget_set_sensitive (dialog->format, settings->export_file != NULL);
  gtk_widget_set_sensitive (dialog->magnification, settings->patches_file || settings->patch_sheet);
  acuity_settings_free (&acuity_keypoints_filter, settings);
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

  for (const AcuityParam *param = acuity_params_find (acuity_keypoint_params, "overlay");
       param->name; param++)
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
acuity_keypoints_dialog_run (const AcuityView *view, AcuityRect area)
{
  g_auto (AcuityForm) form
      = acuity_form_new (view->config, acuity_keypoint_params, _ ("Keypoints"), 0);
  Dialog dialog = { view->config, &form };
  gboolean accepted;

  for (const AcuityParam *param = acuity_keypoint_params; !g_str_equal (param->name, "device");
       param++)
    acuity_form_add (&form, param->name);
  acuity_form_add_line (&form);
  add_outputs (&dialog);
  dialog.preview = acuity_points_preview_new (form.preview, view, area);

  accepted = acuity_form_run (&form, setting_changed, &dialog);
  acuity_points_preview_free (dialog.preview);
  return accepted;
}
