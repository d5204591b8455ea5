/* A first rig, near enough for the adjustment. */
#pragma once

#include "core/filters/stitch/bundle.h"

/* Chains the frames along their strongest ties, and leaves only those in use. */
AcuityRig *acuity_rig_guess (const AcuityStitchScene *scene, gboolean is_flat, double focal_hint);
/* The same for a turning camera, with the focal length near `old`'s that best closes the tie's
 * loop.
 */
AcuityRig *acuity_rig_guess_around (const AcuityStitchScene *scene, const AcuityRig *old,
                                    const AcuityTie *tie);
