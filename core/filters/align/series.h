/* Aligning a series of frames with one of them. */
#pragma once

#include "core/device.h"
#include "core/filters/align/link.h"
#include "core/filters/align/local.h"

#define ACUITY_ALIGN_MAX_FRAMES 2000
#define ACUITY_ALIGN_MAX_MEGAPIXELS 2000

typedef struct
{
  AcuityVerdict verdict;
  AcuityMatrix matrix; /* From the frame's image coordinates to the reference's, or the identity. */
  int partner;         /* The frame that it was matched with, or -1. */
  int inliers;         /* For the reference, its points. */
  double residual;     /* In pixels. */
  gboolean is_refined;
  double sharpness; /* The logarithm of its ratio to the reference's; NaN where unknown. */
  AcuityBasis basis;
  AcuityMatrix ground; /* As `matrix`, but for what stands under the stars. */
  AcuityLocalFit local;
  GArray
      *matches; /* AcuityPair: the inliers in the frame's image coordinates and the reference's. */
} AcuityAlignment;

/* Keeps each frame's points, and the last result. */
typedef struct AcuitySeries AcuitySeries;

/* The frames are in the order in which they were taken, or its reverse. Their surfaces must last.
 */
AcuitySeries *acuity_series_new (const AcuityLayer *frames, int count);
void acuity_series_free (AcuitySeries *series);
/* These take the series, and show its fields: one for each frame, in the reference's image
 * coordinates, to be followed before the inverse of the frame's matrix. */
GBytes *acuity_series_to_bytes (AcuitySeries *series);
AcuitySeries *acuity_series_of_bytes (GBytes *bytes);

/* Returns one alignment for each frame, which lasts until the next call. A frame that cannot be
 * aligned is no error. Frames are read on this thread, unless their surfaces allow any. */
const AcuityAlignment *acuity_series_align (AcuitySeries *series, const AcuityBackend *backend,
                                            const AcuityAlignSettings *settings,
                                            const AcuityJob *job, GError **error);
AcuityCost acuity_series_cost (const AcuitySeries *series);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuitySeries, acuity_series_free)
