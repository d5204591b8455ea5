/* Points and patches as things in GIMP. */
#pragma once

#include "core/filters/keypoints/patches.h"

#include <libgimp/gimp.h>

/* A path that is not yet in the image. The points' picture lies at `place`. */
GimpPath *acuity_keypoints_path_new (GimpImage *image, const char *name,
                                     const AcuityKeypoint *points, int count, AcuityRect place,
                                     const AcuityJob *job);

GimpImage *acuity_patch_sheet_new (const AcuityPatch *patches, int count);
