/* The weighted sums of one kernel on one back end, by whichever method is cheapest. */
#pragma once

#include "core/filters/convolve/method.h"
#include "core/lane.h"

/* A kernel as it is laid on the image. */
typedef struct
{
  AcuityTaps taps;
  const float *row, *column; /* NULL unless it is separable. */
} AcuityWeights;

/* The precision of the FFT. */
typedef enum
{
  ACUITY_PRECISION_SINGLE,   /* The pixels are known to be 8-bit. */
  ACUITY_PRECISION_BY_BLOCK, /* Double where a block's pixels need it. */
  ACUITY_PRECISION_DOUBLE,
} AcuityPrecision;

typedef struct AcuityCorrelator AcuityCorrelator;

/* Does no work on the device. The weights must outlive it. */
AcuityCorrelator *acuity_correlator_new (const AcuityBackend *backend, AcuityWeights weights,
                                         AcuityMethod method, AcuityPrecision precision);
void acuity_correlator_free (AcuityCorrelator *correlator);

/* Fills `sums`, which lies at (x, y) of the layer, from the padded `input`. A sum is not finite
 * exactly where a pixel under the kernel is not. Several lanes may call this at once. */
void acuity_correlator_apply (AcuityCorrelator *correlator, AcuityLane *lane,
                              const AcuityImage *input, int x, int y, const AcuityImage *sums);
gboolean acuity_correlator_uses_fft (const AcuityCorrelator *correlator);
/* The scratch that it takes at most. */
gsize acuity_correlator_scratch_bytes (const AcuityCorrelator *correlator, int width, int height,
                                       int planes);

/* Sums `term` over windows of the size by which `input` exceeds `sums`, which lies at (x, y). Takes
 * one image of scratch: as wide as `sums`, as high as `input`. */
void acuity_window_sum (AcuityLane *lane, const AcuityImage *input, AcuityTerm term, gboolean add,
                        int x, int y, const AcuityImage *sums);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityCorrelator, acuity_correlator_free)
