/* Only this thread may talk to GIMP, so it runs the alignment itself, and sees to the window's
 * events whenever that reports progress. */
#include "ui/align/dialog.h"

#include "core/error.h"
#include "ui/align/report.h"
#include "ui/form.h"

typedef struct
{
  GimpProcedureConfig *config;
  GimpLayer **layers;
  AcuityMatchFunc match;
  gpointer match_data;
  AcuityJob *job;
  int reference;

  const AcuityForm *form;
  GtkWidget *references, *progress, *problem;
  GtkListStore *report;
  guint source; /* That runs the alignment, while it waits or runs. */
  gboolean is_stale;
} Dialog;

static void
keep_alive (double fraction, gpointer data)
{
  const Dialog *dialog = data;

  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (dialog->progress), fraction);
  for (int i = 0; i < 20 && g_main_context_iteration (NULL, FALSE); i++)
    ;
}

static void
show_outcome (const Dialog *dialog, const AcuityAlignment *alignments, const GError *error)
{
  gboolean any = FALSE;
  const char *problem = error ? error->message : "";

  for (int i = 0; alignments && dialog->layers[i]; i++)
    any |= alignments[i].partner >= 0;
  if (alignments && !any)
    problem = _ ("No layer can be aligned. Try another reference or model.");
  acuity_report_fill (dialog->report, dialog->layers, alignments);
  acuity_note_set (dialog->problem, problem, TRUE);
  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (dialog->progress), alignments != NULL);
  acuity_form_allow_ok (dialog->form, !*problem);
}

static gboolean
measure (gpointer data)
{
  Dialog *dialog = data;
  g_autoptr (GError) error = NULL;
  const AcuityAlignment *alignments;

  dialog->is_stale = FALSE;
  g_cancellable_reset (dialog->job->cancellable);
  show_outcome (dialog, NULL, NULL);
  alignments = dialog->match (dialog->match_data, dialog->reference, dialog->job, &error);
  if (dialog->is_stale)
    return G_SOURCE_CONTINUE;
  if (!g_cancellable_is_cancelled (dialog->job->cancellable))
    show_outcome (dialog, alignments, error);
  dialog->source = 0;
  return G_SOURCE_REMOVE;
}

static void
restart (Dialog *dialog)
{
  dialog->is_stale = TRUE;
  g_cancellable_cancel (dialog->job->cancellable);
  if (!dialog->source)
    dialog->source = g_idle_add (measure, dialog);
}

/* What was learnt of the layers is kept for the run. */
static void
stop (Dialog *dialog)
{
  dialog->is_stale = FALSE;
  g_cancellable_cancel (dialog->job->cancellable);
}

static void
respond (Dialog *dialog, int response)
{
  if (response == GTK_RESPONSE_OK || response == GTK_RESPONSE_CANCEL
      || response == GTK_RESPONSE_DELETE_EVENT)
    stop (dialog);
}

static void
store_reference (Dialog *dialog)
{
  dialog->reference = gtk_combo_box_get_active (GTK_COMBO_BOX (dialog->references));
  g_object_set (dialog->config, "reference", dialog->layers[dialog->reference], NULL);
  restart (dialog);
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
    restart (dialog);
  else if (g_str_equal (name, "reference"))
    show_reference (dialog);
}

static void
lay_out (Dialog *dialog)
{
  const AcuityForm *form = dialog->form;

  acuity_pack (form->preview, acuity_report_view_new (dialog->report), TRUE);
  dialog->progress = acuity_pack (form->preview, gtk_progress_bar_new (), FALSE);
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
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  AcuityJob own_job = *job;
  Dialog dialog = { config,   layers,     match, data,
                    &own_job, *reference, &form, .report = acuity_report_new (layers) };
  gboolean accepted;

  own_job.cancellable = cancellable;
  own_job.progress = keep_alive;
  own_job.progress_data = &dialog;
  lay_out (&dialog);
  g_signal_connect_swapped (form.window, "response", G_CALLBACK (respond), &dialog);
  accepted = acuity_form_run (&form, setting_changed, &dialog);

  g_clear_handle_id (&dialog.source, g_source_remove);
  g_object_unref (dialog.report);
  job->notice = own_job.notice;
  *reference = dialog.reference;
  return accepted;
}
