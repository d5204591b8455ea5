/* The map from one frame's stars to another's. */
#pragma once

#include "core/filters/align/link.h"

/* By the simplest model that the stars allow, up to `model`. It needs no refinement. `share` is
 * that of the points tried which it has matched. */
AcuityLink acuity_stars_link (AcuityModel model, const AcuityStudy *from, const AcuityStudy *to,
                              double *share);
