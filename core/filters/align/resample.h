/* Moving a frame's pixels, once, with a Lanczos kernel. */
#pragma once

#include "core/device.h"
#include "core/filters/align/matrix.h"
#include "core/surface.h"

/* The sink is all in memory. Its format is the source's, or that with alpha; where it has alpha,
 * what the source does not cover is transparent. */
typedef struct
{
  const AcuitySurface *source, *sink;
  const Babl *source_format, *sink_format;
  AcuityMatrix matrix; /* From the source's coordinates to the sink's. It must be plausible. */
  const AcuityBackend *gpu;
} AcuityResampling;

/* Fills the sink, working on the values as they are stored. The result does not depend on the job's
 * tiles or threads. */
gboolean acuity_resample (const AcuityResampling *resampling, AcuityDevice device, AcuityJob *job,
                          GError **error);

/* The same on one back end. */
gboolean acuity_resample_on (const AcuityBackend *backend, const AcuityResampling *resampling,
                             const AcuityJob *job, GError **error);
