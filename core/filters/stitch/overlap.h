/* Whether two frames overlap, and where. */
#pragma once

#include "core/filters/stitch/scene.h"

/* Gives the tie its matches and inliers if they do. */
void acuity_overlap_find (AcuityLane *lane, const AcuityStitchScene *scene,
                          const AcuityStudy *studies, AcuityTie *tie);

/* Keeps at most so many, at even steps. */
void acuity_pairs_thin (GArray *pairs, guint most);
