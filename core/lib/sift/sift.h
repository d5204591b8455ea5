/* Lowe's scale-invariant features of a picture of any size. */
#pragma once

#include "core/job.h"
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
  const AcuityBackend *gpu;
} AcuitySiftTarget;

/* Chooses the device, and falls back on the processor. Coordinates are the source's. The result
 * does not depend on the job's tiles, threads or caps. Finding no points is no error. */
AcuityKeypoints *acuity_sift_find (const AcuitySiftTarget *target,
                                   const AcuitySiftSettings *settings, AcuityJob *job,
                                   GError **error);

/* The same on one back end, whatever the settings' device. */
AcuityKeypoints *acuity_sift_find_on (const AcuityBackend *backend, const AcuitySiftTarget *target,
                                      const AcuitySiftSettings *settings, const AcuityJob *job,
                                      GError **error);

/* What to tell a user when no points were found. */
const char *acuity_sift_explain_nothing (const AcuitySiftTarget *target);
