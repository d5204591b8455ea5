/* The files that hold points and patches. They are the same under every locale. */
#pragma once

#include "core/filters/keypoints/patches.h"

#include <stdio.h>

/* Saved with the settings: only append. */
typedef enum
{
  ACUITY_EXPORT_COLMAP,
  ACUITY_EXPORT_CSV,
  ACUITY_EXPORT_JSON,
} AcuityExportFormat;

gboolean acuity_export_check (AcuityExportFormat format, AcuityDescriptor kind, GError **error);

/* `layer` is where the points' picture lies in an image of `width` and `height`, whose coordinates
 * the file has. A failure shows in ferror(). */
void acuity_export_keypoints (FILE *file, AcuityExportFormat format,
                              const AcuityKeypoints *keypoints, AcuityRect layer, int width,
                              int height);

/* NumPy's .npy format, version 1.0. */
void acuity_export_patches (FILE *file, const AcuityPatch *patches, int count);
