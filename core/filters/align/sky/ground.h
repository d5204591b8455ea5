/* Telling the ground from the sky that turns over it. */
#pragma once

#include "core/filters/align/matrix.h"
#include "core/lib/flow/plane.h"

typedef enum
{
  ACUITY_GROUND_FIXED,
  ACUITY_GROUND_BY_SKY,    /* The other frame, aligned by its stars. */
  ACUITY_GROUND_BY_GROUND, /* And by what may be its ground. */
  ACUITY_GROUND_PICTURES,
} AcuityGroundPicture;

/* Sets a byte for each pixel of the fixed picture, to 1 on the ground and else 0, and counts the
 * former. The pictures have the same tones, and `stars` are places in them. */
gboolean acuity_ground_find (const AcuityPlane pictures[ACUITY_GROUND_PICTURES],
                             const AcuityPoint *stars, int n_stars, int threads, guint8 *mask,
                             int *count, GError **error);
