/* Finding the cameras: whether one turned or the scene is flat, and which ties to believe. */
#pragma once

#include "core/filters/stitch/scene.h"

/* Sets each stitched frame's camera, the ties' `is_used`, and the scene's kind and residual. */
gboolean acuity_rig_solve (AcuityStitchScene *scene, double focal_hint, const AcuityJob *job,
                           GError **error);
