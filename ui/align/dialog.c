#include "ui/align/dialog.h"

#include "core/error.h"
#include "ui/align/report.h"
#include "ui/align/trial.h"

typedef struct
{
  GimpProcedureConfig *config;
  GimpLayer **layers;
  AcuityMatchFunc match;
  gpointer match_data;
  int reference;

  const AcuityForm *form;
  GtkWidget *references, *problem;
  GtkListStore *report;
  AcuityTrial trial;
  const AcuityAlignment *alignments;
} Dialog;

static void
show_outcome (gpointer data, const GError *error)
{
  const Dialog *dialog = data;
  const AcuityAlignment *alignments = dialog->alignments;
  gboolean any = FALSE;
  const char *problem = error ? error->message : "";

  for (int i = 0; alignments && dialog->layers[i]; i++)
    any |= alignments[i].partner >= 0;
  if (alignments && !any)
    problem = _ ("No layer can be aligned. Try another reference or model.");
  acuity_report_fill (dialog->report, dialog->layers, alignments);
  acuity_note_set (dialog->problem, problem, TRUE);
  acuity_form_allow_ok (dialog->form, !*problem);
}

static void
measure (gpointer data, AcuityJob *job, GError **error)
{
  Dialog *dialog = data;

  dialog->alignments = NULL;
  show_outcome (dialog, NULL);
  dialog->alignments = dialog->match (dialog->match_data, dialog->reference, job, error);
}

static void
store_reference (Dialog *dialog)
{
  dialog->reference = gtk_combo_box_get_active (GTK_COMBO_BOX (dialog->references));
  g_object_set (dialog->config, "reference", dialog->layers[dialog->reference], NULL);
  acuity_trial_restart (&dialog->trial);
}

/* After a reset, or when settings are loaded. */
static void
show_reference (Dialog *dialog)
{
  g_autoptr (GimpLayer) reference = NULL;
  int index = 0;

  g_object_get (dialog->config, "reference", &reference, NULL);
  while (dialog->layers[index] != reference && dialog->layers[index + 1])
    index++;
  gtk_combo_box_set_active (GTK_COMBO_BOX (dialog->references), index);
}

static GtkWidget *
references_new (Dialog *dialog, const AcuityParam *param, GtkSizeGroup *labels)
{
  GtkCellRenderer *cell
      = g_object_new (GTK_TYPE_CELL_RENDERER_TEXT, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  GtkWidget *combo = gtk_combo_box_new_with_model (GTK_TREE_MODEL (dialog->report));

  gtk_cell_layout_pack_start (GTK_CELL_LAYOUT (combo), cell, TRUE);
  gtk_cell_layout_add_attribute (GTK_CELL_LAYOUT (combo), cell, "text", 0);
  gtk_combo_box_set_active (GTK_COMBO_BOX (combo), dialog->reference);
  gimp_help_set_help_data (combo, _ (param->help), NULL);
  g_signal_connect_swapped (combo, "changed", G_CALLBACK (store_reference), dialog);
  dialog->references = combo;
  return acuity_labelled (combo, _ (param->label), labels);
}

static void
setting_changed (gpointer dialog, const char *name)
{
  if (!name || g_str_equal (name, "model") || g_str_equal (name, "local")
      || g_str_equal (name, "device"))
    acuity_trial_restart (&((Dialog *)dialog)->trial);
  else if (g_str_equal (name, "reference"))
    show_reference (dialog);
}

static void
lay_out (Dialog *dialog)
{
  const AcuityForm *form = dialog->form;

  acuity_pack (form->preview, acuity_report_view_new (dialog->report), TRUE);
  acuity_pack (form->preview, dialog->trial.progress, FALSE);
  gtk_widget_show_all (form->preview);

  acuity_pack (
      form->settings,
      references_new (dialog, acuity_params_find (form->params, "reference"), form->labels), FALSE);
  acuity_form_add (form, "model");
  acuity_form_add (form, "local");
  acuity_form_add_line (form);
  acuity_form_add (form, "apply");
  g_object_bind_property (dialog->config, "apply", acuity_form_add (form, "canvas"), "sensitive",
                          G_BINDING_SYNC_CREATE);
  acuity_form_add (form, "show-matches");
  dialog->problem = acuity_form_add_note (form);
}

gboolean
acuity_align_dialog_run (GimpProcedureConfig *config, GimpLayer **layers, AcuityMatchFunc match,
                         gpointer data, int *reference, AcuityJob *job)
{
  g_auto (AcuityForm) form = acuity_form_new (config, acuity_align_params, _ ("Align Layers"), 0);
  Dialog dialog
      = { config, layers, match, data, *reference, &form, .report = acuity_report_new (layers) };
  gboolean accepted;

  acuity_trial_init (&dialog.trial, &form, job, measure, show_outcome, &dialog);
  lay_out (&dialog);
  accepted = acuity_form_run (&form, setting_changed, &dialog);

  acuity_trial_end (&dialog.trial, job);
  g_object_unref (dialog.report);
  *reference = dialog.reference;
  return accepted;
}
