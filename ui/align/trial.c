#include "ui/align/trial.h"

static void
keep_alive (double fraction, gpointer data)
{
  const AcuityTrial *trial = data;

  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (trial->progress), fraction);
  for (int i = 0; i < 20 && g_main_context_iteration (NULL, FALSE); i++)
    ;
}

static gboolean
run (gpointer data)
{
  AcuityTrial *trial = data;
  g_autoptr (GError) error = NULL;

  trial->is_stale = FALSE;
  g_cancellable_reset (trial->job.cancellable);
  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (trial->progress), 0);
  trial->work (trial->data, &trial->job, &error);
  if (trial->is_stale)
    return G_SOURCE_CONTINUE;
  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (trial->progress), error == NULL);
  if (!g_cancellable_is_cancelled (trial->job.cancellable))
    trial->show (trial->data, error);
  trial->source = 0;
  return G_SOURCE_REMOVE;
}

void
acuity_trial_repeat (AcuityTrial *trial)
{
  trial->is_stale = TRUE;
  if (!trial->source)
    trial->source = g_idle_add (run, trial);
}

void
acuity_trial_restart (AcuityTrial *trial)
{
  g_cancellable_cancel (trial->job.cancellable);
  acuity_trial_repeat (trial);
}

/* What was learnt of the layers is kept for the run. */
static void
respond (AcuityTrial *trial, int response)
{
  if (response != GTK_RESPONSE_OK && response != GTK_RESPONSE_CANCEL
      && response != GTK_RESPONSE_DELETE_EVENT)
    return;
  trial->is_stale = FALSE;
  g_cancellable_cancel (trial->job.cancellable);
}

void
acuity_trial_init (AcuityTrial *trial, const AcuityForm *form, const AcuityJob *job,
                   AcuityTrialFunc work, AcuityOutcomeFunc show, gpointer data)
{
  *trial = (AcuityTrial){ *job, gtk_progress_bar_new (), work, show, data };
  trial->job.cancellable = g_cancellable_new ();
  trial->job.progress = keep_alive;
  trial->job.progress_data = trial;
  g_signal_connect_swapped (form->window, "response", G_CALLBACK (respond), trial);
}

void
acuity_trial_end (AcuityTrial *trial, AcuityJob *job)
{
  g_clear_handle_id (&trial->source, g_source_remove);
  g_clear_object (&trial->job.cancellable);
  job->notice = trial->job.notice;
}
