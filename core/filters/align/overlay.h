/* Frames' grey pictures, drawn over each other where they will lie. */
#pragma once

#include "core/filters/align/matrix.h"
#include "core/filters/align/study.h"
#include "core/lib/flow/plane.h"

/* A frame, and its way to the reference. Both count in the image's coordinates. */
typedef struct
{
  const AcuityStudy *study; /* With its grey picture. */
  AcuityMatrix matrix;
  AcuityField field;
} AcuityPose;

/* In the pixels of the reference's grey picture, and a little blurred. */
AcuityPlane acuity_overlay_draw (const AcuityPose *pose, const AcuityStudy *reference, int threads,
                                 GError **error);

/* Brings the others to the tones that the first two have in common, like the second. FALSE where
 * those two do not overlap. */
gboolean acuity_overlay_match_tones (const AcuityPlane *planes, int count, int threads);
