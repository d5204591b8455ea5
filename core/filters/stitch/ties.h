/* Finding which frames overlap, in any order, and the scenes that they form. */
#pragma once

#include "core/filters/stitch/scene.h"

/* An empty list, which owns what its ties hold. */
GArray *acuity_ties_new (void);

/* Sets the scene's ties, strongest first, its number of scenes, and the fate of each frame that is
 * not blank. The scene with the most frames is the one to be stitched. */
gboolean acuity_ties_find (AcuityStitchScene *scene, const AcuityStudy *studies,
                           const AcuityBackend *backend, const AcuityJob *job, GError **error);
