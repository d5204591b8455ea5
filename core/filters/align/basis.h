/* What two frames are best linked by: keypoints, stars, or a body on black. */
#pragma once

#include "core/filters/align/link.h"

/* It may read both frames, on this thread. */
AcuityLink acuity_basis_link (AcuityLane *lane, AcuityModel model, const AcuityStudy *from,
                              const AcuityStudy *to);
