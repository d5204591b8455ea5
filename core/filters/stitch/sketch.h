/* A preview of the whole panorama, from the frames' thumbs. */
#pragma once

#include "core/filters/stitch/sheet.h"

/* One pixel for each of the sheet's cells, as R'G'B'A u8. `format` is that of a frame. NULL after a
 * lack of memory. */
GBytes *acuity_sketch_draw (const AcuitySheet *sheet, const Babl *format, GError **error);
