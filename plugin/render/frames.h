/* An OpenEXR file filtered into another, which differs from it in nothing else. Errors give the
 * cause, and the caller names the input. */
#pragma once

#include "core/lib/exr/exr.h"

#include <libgimp/gimp.h>

typedef struct
{
  GimpProcedure *procedure; /* A filter with an `output` argument. */
  GimpProcedureConfig
      *config;          /* Its image, drawables, run mode and output are set for each call. */
  gboolean uses_guides; /* It is Denoise Render, which finds each colour's own guides. */
  gboolean takes_light_passes;
} AcuityFrameOrder;

typedef struct
{
  AcuityExr *exr;
  GArray *colors; /* The indices of the passes that are filtered. */
  GimpImage *image;
  GimpLayer **layers; /* For each pass. */
} AcuityFrame;

/* `frame` must be zeroed. This decodes nothing. */
gboolean acuity_frame_open (AcuityFrame *frame, const AcuityFrameOrder *order, const char *path,
                            GError **error);
/* Makes the image, and runs the filter on the colour of each view layer and view. */
gboolean acuity_frame_filter (AcuityFrame *frame, const AcuityFrameOrder *order, GError **error);
/* `results` has a surface over the file's window for each colour, or is NULL for the layers. `bits`
 * is 16 or 32 for their channels, or 0 to keep their types. After a failure, `stream` holds nothing
 * of use and may be gone. */
gboolean acuity_frame_write (const AcuityFrame *frame, const AcuitySurface *results, FILE *stream,
                             int bits, GError **error);
void acuity_frame_clear (AcuityFrame *frame);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityFrame, acuity_frame_clear)
