/* The dialog of a procedure. All have one shape: a preview on the left, with the device and the
 * output under it, and on the right the presets and the settings. */
#pragma once

#include "ui/dialog.h"

typedef struct
{
  GimpProcedureConfig *config;
  const AcuityParam *params;
  GtkWidget *window;
  GtkWidget *preview, *settings; /* Boxes, for the dialog to fill. */
  GtkSizeGroup *labels;
} AcuityForm;

/* `outputs` are the open choices of `output`, one bit each; 0 where there is no such argument. */
AcuityForm acuity_form_new (GimpProcedureConfig *config, const AcuityParam *params,
                            const char *title, guint outputs);
/* Closes the window, so stop whatever draws in it first. */
void acuity_form_clear (AcuityForm *form);

/* These add to the settings, and return what they added. */
GtkWidget *acuity_form_add (const AcuityForm *form, const char *name);
GtkWidget *acuity_form_add_note (const AcuityForm *form);
void acuity_form_add_line (const AcuityForm *form);

void acuity_form_allow_ok (const AcuityForm *form, gboolean is_allowed);

/* `name` is the setting that changed, or NULL for all of them. */
typedef void (*AcuityChangedFunc) (gpointer data, const char *name);

/* Calls `changed` at the start and after each change but the output's. Returns whether the user
 * chose OK. */
gboolean acuity_form_run (const AcuityForm *form, AcuityChangedFunc changed, gpointer data);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityForm, acuity_form_clear)
