/* The field of a frame that was aligned by its stars. */
#pragma once

#include "core/filters/align/local.h"

/* The sky bends as the stars say, and the ground keeps its own way, `ground`. The field has no
 * nudges where there is neither; else its corner is the reference's. */
gboolean acuity_night_field (const AcuityLocalTask *task, const AcuityPose *ground,
                             const AcuityJob *job, AcuityField *field, gboolean *has_ground,
                             GError **error);
