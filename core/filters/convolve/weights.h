/* A kernel as it is laid on the image: normalised, flipped, anchored and in single precision. */
#pragma once

#include "core/filters/convolve/correlator.h"
#include "core/filters/convolve/kernel.h"

/* A sum of weights counts as zero under this part of the sum of their sizes. */
#define ACUITY_NEGLIGIBLE_SUM 1e-6

typedef struct
{
  AcuityWeights weights;
  int left, top; /* The tap that lies on the pixel itself. */
  double total;  /* The sum of the taps. */
  double mass;   /* The sum of their sizes. */
  gboolean averages;
  double *summed_area; /* See acuity_sum_of_taps(). NULL until it is asked for. */
  float *memory;
} AcuityPreparedKernel;

/* Whether nearly all of its weight has one sign. */
gboolean acuity_kernel_averages (const AcuityKernel *kernel);

/* Refuses weights that single precision cannot hold. */
AcuityPreparedKernel *acuity_prepared_kernel_new (const AcuityKernel *kernel, gboolean normalize,
                                                  gboolean flip, GError **error);
gboolean acuity_prepared_kernel_sum_areas (AcuityPreparedKernel *kernel, GError **error);
void acuity_prepared_kernel_free (AcuityPreparedKernel *kernel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityPreparedKernel, acuity_prepared_kernel_free)
