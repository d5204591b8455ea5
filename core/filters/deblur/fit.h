/* The kernel that blurs a drawing into a picture. For each lag, `products` has those of the drawing
 * with itself, and as the imaginary part those with what the present kernel leaves unexplained. */
#pragma once

#include "core/filters/deblur/spot.h"
#include "core/lib/fft/whole.h"

/* From the present kernel to the best one that is sparse and has no negative weights. */
void acuity_fit_kernel (AcuityLane *lane, const AcuityWaves *products, int reach,
                        AcuitySpot *kernel);
/* Newton's step, with the drawing's power smoothed. `area` is that of the picture. */
void acuity_fit_step (AcuityLane *lane, const AcuityWaves *products, int reach, double area,
                      AcuitySpot *step);
