#pragma once

#include "core/filters/align/series.h"
#include "ui/dialog.h"

/* `layers` are the series' frames, and end with NULL. The dialog aligns them to report on it, so
 * the series may hold the result already. Returns whether the user chose OK. */
gboolean acuity_align_dialog_run (GimpProcedureConfig *config, GimpLayer **layers,
                                  AcuitySeries *series, int *reference, AcuityJob *job);
