/* Convolve: a kernel and its settings, made ready for one layer. */
#pragma once

#include "core/filters/convolve/method.h"
#include "core/filters/convolve/settings.h"
#include "core/job.h"
#include "core/surface.h"
#include "core/tiler.h"

typedef struct
{
  const Babl *format; /* As the layer stores its pixels. */
  int width, height;
  AcuityRect area;      /* What will be computed; empty for all of it. */
  gboolean is_coverage; /* Its values are filtered as stored, whatever the settings' space. */
  const AcuityBackend *gpu;
  int threads;

  /* For tests and benchmarks, in place of the choice by cost. */
  const AcuityBackend *backend;
  AcuityMethodKind method;
} AcuityConvolveTarget;

typedef struct AcuityConvolution AcuityConvolution;

/* Chooses the device and the method, but starts nothing. Keeps neither `kernel` nor `settings`. */
AcuityConvolution *acuity_convolution_new (const AcuityKernel *kernel,
                                           const AcuityConvolveSettings *settings,
                                           const AcuityConvolveTarget *target, GError **error);
void acuity_convolution_free (AcuityConvolution *convolution);

/* The plan that the next run will try first. */
const AcuityPlan *acuity_convolution_get_plan (const AcuityConvolution *convolution);

/* Fills rectangles of `sink` from `source`, both in the target's format and size. Once the GPU has
 * failed, this and later runs use the CPU. */
gboolean acuity_convolution_run (AcuityConvolution *convolution, const AcuitySurface *source,
                                 const AcuitySurface *sink, const AcuityRect *rects, int n_rects,
                                 AcuityJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityConvolution, acuity_convolution_free)
