/* A dialog's trial run of its procedure's own work. Only the main thread may talk to GIMP, so it
 * does that work itself, and sees to the window's events whenever the work reports progress. */
#pragma once

#include "ui/form.h"

typedef void (*AcuityTrialFunc) (gpointer data, AcuityJob *job, GError **error);
/* Not for work that was overtaken or cancelled. `error` may be NULL. */
typedef void (*AcuityOutcomeFunc) (gpointer data, const GError *error);

typedef struct
{
  AcuityJob job;
  GtkWidget *progress; /* For the dialog to place. */
  AcuityTrialFunc work;
  AcuityOutcomeFunc show;
  gpointer data;
  guint source; /* That does the work, while it waits or runs. */
  gboolean is_stale;
} AcuityTrial;

/* It must not be moved. Closing the form's window cancels the work. */
void acuity_trial_init (AcuityTrial *trial, const AcuityForm *form, const AcuityJob *job,
                        AcuityTrialFunc work, AcuityOutcomeFunc show, gpointer data);
/* Gives `job` any notice. */
void acuity_trial_end (AcuityTrial *trial, AcuityJob *job);

/* Has the work done again: once what is under way has ended, or in place of that. */
void acuity_trial_repeat (AcuityTrial *trial);
void acuity_trial_restart (AcuityTrial *trial);
