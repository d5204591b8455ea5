/* The points as a picture: circles with a tick for the orientation. */
#pragma once

#include "core/job.h"
#include "core/lib/sift/keypoints.h"
#include "core/surface.h"

/* A circle's radius, in scales. */
#define ACUITY_OVERLAY_RADIUS 2.0F
#define ACUITY_OVERLAY_FORMAT "R'G'B'A u8"

/* Draws bright lines with dark edges, which show on any picture. `sink` must be transparent, and
 * have ACUITY_OVERLAY_FORMAT. */
gboolean acuity_sift_draw_overlay (const AcuityKeypoints *keypoints, const AcuitySurface *sink,
                                   const AcuityJob *job, GError **error);
