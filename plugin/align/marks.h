/* The matches as a picture. */
#pragma once

#include "plugin/align/roster.h"

/* A layer over `place` that is not yet in the image. It has a ring where each of some of the
 * inliers lies in the reference, and a line to where it lay in its layer. Each layer has its own
 * colour. */
GimpLayer *acuity_marks_layer_new (const AcuityRoster *roster, const GPtrArray *reports,
                                   AcuityRect place);
