/* Comparing a small square of the fixed picture with a displaced one of the moving picture. */
#pragma once

#include "core/lib/flow/plane.h"

#define ACUITY_FLOW_PATCH 12

/* All for each pixel. Each square has lost its mean, and their contrasts are made alike. */
typedef struct
{
  float residual; /* The variance of their difference; infinite where too little is visible. */
  float signal;   /* Their covariance. */
  float level;    /* The fixed one's mean. */
  float excess;   /* The moving one's, beyond that. */
} AcuityLikeness;

/* A quadratic model of the summed squared difference, around the displacement that was tried. */
typedef struct
{
  float xx, xy, yy; /* From one gradient of each picture, so that noise does not pass for detail. */
  AcuityOffset pull;
  float details[2];      /* The mean squared gradient of each. */
  float sharpness;       /* The first over the second, each for its own contrast. */
  AcuityOffset centroid; /* Of the fixed patch's detail, from its centre. */
} AcuitySlope;

/* (x, y) is the square's corner, at most 8 pixels outside. `slope` may be NULL. */
AcuityLikeness acuity_patch_compare (const AcuityPlane pictures[2], int x, int y, AcuityOffset by,
                                     AcuitySlope *slope);
