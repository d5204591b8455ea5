/* OpenEXR files as GIMP's images. Errors give the cause, and leave it to the caller to name the
 * file. */
#pragma once

#include "core/lib/exr/exr.h"

#include <libgimp/gimp.h>

/* A linear float image with a layer for each pass. `primaries`, unless NULL, gets the file's. */
GimpImage *acuity_passes_open (GFile *file, AcuityExrPrimaries *primaries, GError **error);

/* `primaries` are those that the layer's image was opened with. Without them, the colors are
 * converted to Rec. 709. */
gboolean acuity_passes_save (GimpLayer *layer, const AcuityExrPrimaries *primaries,
                             const char *path, GError **error);
