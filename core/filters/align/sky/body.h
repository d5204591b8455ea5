/* A planet, a moon or anything else that is alone on black. */
#pragma once

#include "core/filters/align/link.h"
#include "core/filters/align/sky/survey.h"

#define ACUITY_SKY_BLOCK 32

/* Of a square of the grey picture, smoothed. The first two are NaN where it is hidden. */
typedef struct
{
  float level, spread, peak;
} AcuitySkyBlock;

/* Sets the sky's body, if there is one, from the blocks row by row. */
void acuity_body_find (const AcuityStudy *study, const AcuitySkyBlock *blocks, AcuitySky *sky);

/* By the simplest model that the bodies' pixels allow, up to `model`. It needs no refinement.
 * `hint` is a similarity from keypoints, or NULL. */
AcuityLink acuity_body_link (AcuityModel model, const AcuityStudy *from, const AcuityStudy *to,
                             const AcuityMatrix *hint, int threads);
