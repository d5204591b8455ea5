/* An image's layers as the passes of an OpenEXR file. docs/denoise-render.md has the rules. */
#pragma once

#include <libgimp/gimp.h>

/* Leaves the image as it is. Errors give the cause, and the caller names the file. */
gboolean acuity_passes_export (GimpImage *image, FILE *stream, GError **error);
