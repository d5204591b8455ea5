/* OpenEXR files as GIMP's images. Errors give the cause, and leave it to the caller to name the
 * file. */
#pragma once

#include "core/lib/exr/exr.h"

#include <libgimp/gimp.h>

/* A linear float image with a layer for each pass. `primaries`, unless NULL, gets the file's. */
GimpImage *acuity_passes_open (GFile *file, AcuityExrPrimaries *primaries, GError **error);

/* The header of the file that made the image, which XCF keeps too; or NULL. */
GBytes *acuity_passes_get_header (GimpImage *image);

/* An image without undo, of the passes that are `wanted`, or of all where that is NULL. `layers`
 * has a place for each pass, and gets those. */
GimpImage *acuity_passes_load (const AcuityExr *exr, const gboolean *wanted, GimpLayer **layers,
                               GError **error);

/* Linear, with the file's primaries. */
GimpColorProfile *acuity_passes_profile_new (const AcuityExr *exr, GError **error);

/* `primaries` are those that the layer's image was opened with. Without them, the colors are
 * converted to Rec. 709. `bits` is 16 or 32. */
gboolean acuity_passes_save (GimpLayer *layer, const AcuityExrPrimaries *primaries, int bits,
                             FILE *stream, GError **error);
