/* The table of how well each layer fits. */
#pragma once

#include "core/filters/align/series.h"
#include "ui/dialog.h"

/* Its first column has the layers' names, as plain text. */
GtkListStore *acuity_report_new (GimpLayer **layers);
GtkWidget *acuity_report_view_new (GtkListStore *report);

/* NULL leaves only the names. */
void acuity_report_fill (GtkListStore *report, GimpLayer **layers,
                         const AcuityAlignment *alignments);
