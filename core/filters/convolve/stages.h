/* The stages that convolution asks of a back end. All are "valid" correlations: the source is
 * larger than the destination by the kernel's size less one, so that no loop knows of borders. */
#pragma once

#include "core/filters/convolve/formulas.h"
#include "core/format.h"
#include "core/stages.h"

#include <glib.h>

/* `correlate` takes a part of an image only if it starts at a multiple of this many floats. */
#define ACUITY_CORRELATE_ALIGNMENT 4

/* Weights in host memory, row by row. */
typedef struct
{
  const float *values;
  int width, height;
  gsize pitch;
} AcuityTaps;

/* One piece of a kernel, transformed for blocks of one size and precision. */
typedef struct
{
  int width, height; /* Of the transform. */
  gboolean wide;     /* Double precision. */
  AcuityRect piece;  /* Of the kernel. */
  gpointer data;     /* acuity_spectrum_bytes() of device memory, in the back end's own order. */
} AcuitySpectrum;

static inline gsize
acuity_spectrum_bytes (int width, int height, gboolean wide)
{
  return (gsize)width * height * 2 * (wide ? sizeof (double) : sizeof (float));
}

/* What `filter_rgba` works on. `from` is larger than `to` by the kernel's size less one. */
typedef struct
{
  AcuityRecipe recipe;
  AcuityTaps taps;
  AcuityPixels from, to;
  int width, height; /* Of `to`. */
} AcuityRgbaPass;

typedef struct
{
  /* Nanoseconds for one plane on one lane: of an output pixel, and of a point of a transform. */
  double (*direct_cost) (int kernel_width, int kernel_height);
  double (*fft_cost) (int width, int height);
  const int *fft_sizes; /* Rising, and ending with 0. */
  /* The scratch that `fft_correlate` takes at most, in single precision. */
  gsize (*fft_scratch_bytes) (int width, int height, int transforms);

  void (*correlate) (AcuityLane *lane, const AcuityImage *from, AcuityTaps taps,
                     const AcuityImage *to);

  /* Fills the spectrum's data from its piece of `taps`. */
  void (*transform_taps) (AcuityLane *lane, AcuityTaps taps, const AcuitySpectrum *spectrum);
  /* Overlap-save on blocks of `to`, each of which fits the transform with the piece. Takes NaN and
   * Inf as 0. The piece at (0, 0) replaces what is in `to`; others add to it.
   *
   * Unless `flags` is NULL, the ACUITY_BLOCK_ flags of what each block reads are added to it, with
   * the last of an even number of planes as alpha. In single precision, a block that is flagged as
   * wide may be left undone. */
  void (*fft_correlate) (AcuityLane *lane, const AcuityImage *from, const AcuitySpectrum *spectrum,
                         const AcuityRect *blocks, int *flags, int n_blocks, const AcuityImage *to);

  void (*window_sum) (AcuityLane *lane, const AcuityImage *from, AcuityWindow window,
                      const AcuityImage *to);
  /* `table` is the kernel's summed-area table, in host memory. */
  void (*mend_edges) (AcuityLane *lane, const AcuityEdges *edges, const double *table);
  void (*finish) (AcuityLane *lane, const AcuityFinish *finish);

  /* NULL, or `unpack`, `correlate`, `finish` and `pack` at once, for RGBA floats and a response
   * other than Hmax. Its scratch is one copy of `from`. */
  void (*filter_rgba) (AcuityLane *lane, const AcuityRgbaPass *pass);
} AcuityConvolveStages;

ACUITY_DECLARE_STAGES (AcuityConvolveStages, convolve);
