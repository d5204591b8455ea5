/* Lowe's scale-invariant features of a picture of any size. */
#pragma once

#include "core/device.h"
#include "core/lib/sift/keypoints.h"
#include "core/lib/sift/settings.h"
#include "core/surface.h"

#define ACUITY_SIFT_MAX_MEGAPIXELS 2000

typedef struct
{
  const AcuitySurface *source;
  const Babl *format;
  AcuityRect area;                /* Where points are wanted. Pixels around it are read too. */
  const AcuitySurface *selection; /* NULL, or one byte for each pixel of the source. */
  gboolean points_only;           /* No descriptors. */
} AcuitySiftTarget;

/* Coordinates are the source's. The result does not depend on the job's tiles, threads or caps.
 * Finding no points is no error. */
AcuityKeypoints *acuity_sift_find (const AcuityBackend *backend, const AcuitySiftTarget *target,
                                   const AcuitySiftSettings *settings, const AcuityJob *job,
                                   GError **error);
AcuityCost acuity_sift_cost (const AcuitySiftTarget *target, const AcuitySiftSettings *settings);
