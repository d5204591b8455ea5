/* Evening the frames' exposure, white balance and vignetting. */
#pragma once

#include "core/filters/stitch/scene.h"

/* From the overlaps: sets each frame's gains, each lens's vignette, and the shoulder. */
gboolean acuity_exposure_solve (AcuityStitchScene *scene, GError **error);

/* What is to be added to a frame's gains at one of its pixels, which may be NaN or far outside. */
float acuity_vignette_at (const AcuityStitchScene *scene, const AcuityShot *shot, AcuityPoint at);

/* Gives a colour of the frame's thumb its gains. */
void acuity_exposure_apply (const AcuityStitchScene *scene, const AcuityShot *shot, AcuityPoint at,
                            float color[3]);
