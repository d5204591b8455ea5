/* A preview that computes on another thread, with a line under it that names the device. */
#pragma once

#include "ui/dialog.h"

typedef struct AcuityPreview AcuityPreview;

/* Packs its widgets into `box`. Unless `facts` is NULL, it is where the dialog keeps the filter's
 * facts, and while there are none the layer is shown as it is. */
AcuityPreview *acuity_preview_new (GtkWidget *box, const AcuityView *view, GBytes *const *facts);
void acuity_preview_refresh (AcuityPreview *preview);
/* Waits for its thread. Call it before the widgets are destroyed. */
void acuity_preview_free (AcuityPreview *preview);
