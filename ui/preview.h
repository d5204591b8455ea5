/* The preview that all dialogs share: the picture before and after, which can be zoomed, dragged
 * and split, with its controls and a line that names the device. It computes on other threads. */
#pragma once

#include "ui/dialog.h"
#include "ui/preview/drawing.h"

typedef struct AcuityPreview AcuityPreview;

/* Packs its widgets into `box`, and makes the window large. Unless `facts` is NULL, it is where the
 * dialog keeps the filter's facts, and while there are none the layer is shown as it is. */
AcuityPreview *acuity_preview_new (GtkWidget *box, const AcuityView *view, GBytes *const *facts);
/* After a change of the settings. The last result stays on view until the next is ready. */
void acuity_preview_refresh (AcuityPreview *preview);
/* Waits for its threads. Call it before the widgets are destroyed. */
void acuity_preview_free (AcuityPreview *preview);

/* For a filter that makes points, which the preview does not run: what is drawn over the picture.
 * `switched` is called when the user turns the preview on or off. */
void acuity_preview_set_overlay (AcuityPreview *preview, AcuityOverlayFunc draw,
                                 void (*switched) (gpointer data), gpointer data);
gboolean acuity_preview_is_on (const AcuityPreview *preview);
/* Sets the line under the picture, and draws the picture again. */
void acuity_preview_tell (AcuityPreview *preview, const char *status, gboolean is_error);
