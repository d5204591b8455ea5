/* A kernel while it is measured: a square of floats, with its centre at half of its side. */
#pragma once

#include "core/filters/convolve/kernel.h"
#include "core/lib/fft/whole.h"

#define ACUITY_SPOT_SIDE 96

typedef struct
{
  float weights[ACUITY_SPOT_SIDE][ACUITY_SPOT_SIDE];
} AcuitySpot;

/* From the centre, by less than half of the side. */
#define ACUITY_SPOT_AT(spot, x, y)                                                                 \
  ((spot)->weights[ACUITY_SPOT_SIDE / 2 + (y)][ACUITY_SPOT_SIDE / 2 + (x)])

/* Keys's cubic, with 0 outside the image. */
float acuity_spot_sample (const AcuityImage *image, double x, double y);

/* A point, enlarged by `scale`. */
void acuity_spot_init (AcuitySpot *spot, double scale);
/* Drops negative weights, and makes the sum 1. With no light, it becomes a point. */
void acuity_spot_normalize (AcuitySpot *spot);
/* Drops each connected part that has under this share of the largest one's weight, and normalises.
 */
void acuity_spot_drop_specks (AcuitySpot *spot, float share);
/* Moves its centre of mass to the middle, enlarges it by `scale`, and normalises it. */
void acuity_spot_resample (AcuitySpot *spot, double scale);

/* By half a circle. */
void acuity_spot_turn (AcuitySpot *spot);

/* Of its mass, from the middle. */
void acuity_spot_centre (const AcuitySpot *spot, double centre[2]);
/* The root mean square of the distances from the centre. */
float acuity_spot_radius (const AcuitySpot *spot);
/* The most weight that 3 x 3 places have. */
float acuity_spot_core (const AcuitySpot *spot);
/* The sum of the products of two spots' weights. */
float acuity_spot_overlap (const AcuitySpot *one, const AcuitySpot *other);

/* Its spectrum, for pictures of the size of `gains`. */
void acuity_spot_transform (const AcuitySpot *spot, AcuityLane *lane, const AcuityWaves *gains);

/* The smallest one about the centre that has all weights of some size. */
AcuityKernel *acuity_spot_to_kernel (const AcuitySpot *spot, GError **error);
