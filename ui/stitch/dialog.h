#pragma once

#include "core/filters/stitch/stitch.h"
#include "ui/dialog.h"

/* Lays the panorama out under the config's settings, and returns the filter's reports or NULL. */
typedef GPtrArray *(*AcuityLayOutFunc) (gpointer data, int sketch_side, AcuityJob *job,
                                        GError **error);

/* `names` are the frames', and end with NULL. Returns whether the user chose OK. */
gboolean acuity_stitch_dialog_run (GimpProcedureConfig *config, const char *const *names,
                                   AcuityLayOutFunc lay_out, gpointer data, AcuityJob *job);
