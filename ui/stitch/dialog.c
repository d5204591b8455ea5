#include "ui/stitch/dialog.h"

#include "core/error.h"
#include "ui/align/trial.h"
#include "ui/stitch/overview.h"

#define SKETCH_SIDE 960

typedef struct
{
  const AcuityForm *form;
  const char *const *names;
  AcuityLayOutFunc lay_out;
  gpointer data;

  AcuityTrial trial;
  GPtrArray *reports;
  GtkWidget *overview, *summary, *note;
  GtkWidget *turning[3]; /* The settings that a flat scene does not have. */
} Dialog;

static void
work (gpointer data, AcuityJob *job, GError **error)
{
  Dialog *dialog = data;

  g_clear_pointer (&dialog->reports, g_ptr_array_unref);
  dialog->reports = dialog->lay_out (dialog->data, SKETCH_SIDE, job, error);
}

static char *
sum_up (const AcuityPanorama *panorama)
{
  const AcuityChart *chart = &panorama->chart;
  const AcuityChoice *projections
      = acuity_params_find (acuity_stitch_params, "projection")->choices;

  /* Translators: first comes "Plane", "Cylinder" or "Sphere". */
  return g_strdup_printf (_ ("%s, about %.0f × %.0f pixels. The layers fit to %.1f pixels."),
                          _ (projections[chart->projection].label),
                          (double)chart->width * panorama->canvas.width / panorama->sketch_width,
                          (double)chart->height * panorama->canvas.height / panorama->sketch_height,
                          panorama->residual);
}

static void
show_outcome (gpointer data, const GError *error)
{
  const Dialog *dialog = data;
  const AcuityPanorama *panorama = error ? NULL : acuity_panorama_of (dialog->reports);
  g_autofree char *summary = panorama ? sum_up (panorama) : NULL;
  g_autoptr (GString) note = g_string_new (error ? error->message : NULL);

  if (panorama)
    acuity_stitch_explain (dialog->reports, dialog->names, note);
  for (gsize i = 0; panorama && i < G_N_ELEMENTS (dialog->turning); i++)
    gtk_widget_set_sensitive (dialog->turning[i], !panorama->is_flat);
  acuity_overview_show (dialog->overview, dialog->reports);
  acuity_note_set (dialog->summary, summary ? summary : "", FALSE);
  acuity_note_set (dialog->note, note->str, error != NULL);
  acuity_form_allow_ok (dialog->form, error == NULL);
}

/* Matching the layers takes longest, and no setting but the device is worth breaking it off for. */
static void
setting_changed (gpointer data, const char *name)
{
  Dialog *dialog = data;

  if (g_strcmp0 (name, "device") == 0)
    acuity_trial_restart (&dialog->trial);
  else if (g_strcmp0 (name, "result") != 0)
    acuity_trial_repeat (&dialog->trial);
}

static void
fill (Dialog *dialog)
{
  const AcuityForm *form = dialog->form;
  GtkWidget *scroller = gtk_scrolled_window_new (NULL, NULL);

  dialog->overview = acuity_pack (form->preview, acuity_overview_new (form->config), TRUE);
  acuity_pack (form->preview, dialog->trial.progress, FALSE);
  dialog->summary = acuity_pack (form->preview, acuity_note_new (), FALSE);
  gtk_widget_show_all (form->preview);
  acuity_note_set (dialog->summary, _ ("Matching layers"), FALSE);

  dialog->turning[0] = acuity_form_add (form, "projection");
  dialog->turning[1] = acuity_form_add (form, "yaw");
  dialog->turning[2] = acuity_form_add (form, "pitch");
  acuity_form_add (form, "roll");
  acuity_form_add_line (form);
  acuity_form_add (form, "crop");
  acuity_form_add (form, "result");

  /* Hundreds of layers may be named there. */
  dialog->note = acuity_note_new ();
  gtk_container_add (GTK_CONTAINER (acuity_pack (form->settings, scroller, TRUE)), dialog->note);
  gtk_scrolled_window_set_policy (GTK_SCROLLED_WINDOW (scroller), GTK_POLICY_NEVER,
                                  GTK_POLICY_AUTOMATIC);
  acuity_form_allow_ok (form, FALSE);
}

gboolean
acuity_stitch_dialog_run (GimpProcedureConfig *config, const char *const *names,
                          AcuityLayOutFunc lay_out, gpointer data, AcuityJob *job)
{
  g_auto (AcuityForm) form
      = acuity_form_new (config, acuity_stitch_params, _ (acuity_stitch_filter.title), 0);
  Dialog dialog = { &form, names, lay_out, data };
  gboolean accepted;

  /* GIMP recalls the last panorama's, which would bend this one's horizon. */
  g_object_set (config, "yaw", 0.0, "pitch", 0.0, "roll", 0.0, NULL);
  acuity_trial_init (&dialog.trial, &form, job, work, show_outcome, &dialog);
  fill (&dialog);
  accepted = acuity_form_run (&form, setting_changed, &dialog);
  acuity_trial_end (&dialog.trial, job);
  g_clear_pointer (&dialog.reports, g_ptr_array_unref);
  return accepted;
}
