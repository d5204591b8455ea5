/* The preview of a whole panorama, in which dragging moves its centre. */
#pragma once

#include "core/filters/stitch/stitch.h"
#include "ui/dialog.h"

/* It changes the config's `yaw` and `pitch`. */
GtkWidget *acuity_overview_new (GimpProcedureConfig *config);
/* From the filter's reports with a sketch; NULL shows nothing. */
void acuity_overview_show (GtkWidget *widget, const GPtrArray *reports);
