/* Points and patches as things in GIMP. */
#pragma once

#include "core/filters/keypoints/outputs.h"
#include "core/filters/keypoints/patches.h"
#include "plugin/keypoints/subject.h"

/* Refuses a path or a sheet of more points than GIMP can work with. */
gboolean acuity_keypoints_check_count (int count, const AcuitySiftOutputs *outputs, GError **error);

/* A layer or a path that is not yet in the image. */
GimpItem *acuity_keypoints_overlay_new (const AcuitySubject *subject,
                                        const AcuityKeypoints *keypoints, AcuityOverlay overlay,
                                        const AcuityJob *job);
/* As one undo step. The selected layers stay selected. */
void acuity_keypoints_overlay_insert (const AcuitySubject *subject, GimpItem *overlay);

GimpImage *acuity_patch_sheet_new (const AcuityPatch *patches, int count);
