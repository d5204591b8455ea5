#pragma once

#include "core/filters/align/series.h"
#include "ui/dialog.h"

/* Aligns the layers under the config's settings. The result lasts until the next call. */
typedef const AcuityAlignment *(*AcuityMatchFunc) (gpointer data, int reference, AcuityJob *job,
                                                   GError **error);

/* `layers` ends with NULL. The dialog aligns them to report on it. Returns whether the user chose
 * OK.
 */
gboolean acuity_align_dialog_run (GimpProcedureConfig *config, GimpLayer **layers,
                                  AcuityMatchFunc match, gpointer data, int *reference,
                                  AcuityJob *job);
