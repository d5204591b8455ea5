/* An OpenEXR file filtered into another, which differs from it in nothing else. */
#pragma once

#include <libgimp/gimp.h>

/* Runs `procedure`, a filter with an `output` argument, on the colour of each view layer and view.
 * `uses_guides` says that it is Denoise Render, which then finds each one's own guides. `bits` is
 * 16 or 32 for the filtered channels, or 0 to keep their types.
 *
 * It sets the image, drawables, run mode and output of `config`. After a failure, `output_path`
 * holds nothing of use and may be gone. Errors give the cause, and the caller names the input. */
gboolean acuity_frame_filter (GimpProcedure *procedure, GimpProcedureConfig *config,
                              gboolean uses_guides, const char *input, const char *output_path,
                              int bits, GError **error);
