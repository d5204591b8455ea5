/* Where the canvas and the layers lie after an alignment, in the image's coordinates before it. */
#pragma once

#include "core/filters/align/series.h"

/* The new canvas. FALSE where there is nothing to crop to, or too much to expand to. */
gboolean acuity_canvas_choose (AcuityCanvasRule rule, AcuityRect old, const AcuityRect *frames,
                               const AcuityAlignment *alignments, int count, AcuityRect *canvas,
                               GError **error);

/* An aligned frame's new bounds. They hold all of it, on that canvas or off it, unless the rule is
 * to crop. FALSE where that is too much. */
gboolean acuity_canvas_place (AcuityCanvasRule rule, AcuityRect canvas, AcuityRect frame,
                              const AcuityAlignment *alignment, const char *name, AcuityRect *place,
                              GError **error);
