/* From a small spot, a kernel is found in a reduced copy of a picture, and then in ever larger
 * ones.
 */
#pragma once

#include "core/filters/deblur/spot.h"

#define ACUITY_CLIMB_FEWEST_PIXELS 32 /* Along each axis, in any copy. */

/* `side` is the shortest one of the mosaic's parts, and `noise` a pixel's deviation. A picture with
 * no detail leaves a point. */
void acuity_climb (AcuityLane *lane, const AcuityImage *mosaic, int side, float noise,
                   AcuitySpot *kernel);
