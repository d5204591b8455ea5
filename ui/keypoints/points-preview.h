/* The preview with the layer's points over it, and their count. They are found on another thread,
 * and only when a setting changes. */
#pragma once

#include "core/filters/keypoints/keypoints.h"
#include "ui/dialog.h"

typedef struct AcuityPointsPreview AcuityPointsPreview;

/* Packs its widgets into `box`. */
AcuityPointsPreview *acuity_points_preview_new (GtkWidget *box, const AcuityView *view,
                                                AcuityRect area);
void acuity_points_preview_set (AcuityPointsPreview *preview,
                                const AcuityKeypointSettings *settings);
/* Waits for its thread. Call it before the widgets are destroyed. */
void acuity_points_preview_free (AcuityPointsPreview *preview);
