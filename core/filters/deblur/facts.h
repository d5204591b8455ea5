/* What Deblur measures before it computes: the noise, and the kernel. That is done on the
 * processor, so that every device gets one answer. */
#pragma once

#include "core/filter.h"
#include "core/filters/convolve/kernel.h"
#include "core/filters/deblur/noise.h"

typedef struct
{
  AcuityDeblurNoise noise;
  AcuityKernel *kernel; /* 1 x 1 where there is nothing to undo. */
  float doubt;          /* In an estimate. */
  gboolean is_found;    /* The kernel comes from the picture. */
} AcuityDeblurFacts;

/* See AcuityFilter. */
GBytes *acuity_deblur_measure (const AcuityTask *task, const AcuityJob *job, GError **error);
gboolean acuity_deblur_measures_at (GBytes *facts, int width, int height, AcuityRect changed);

static inline const AcuityDeblurFacts *
acuity_deblur_facts (GBytes *facts)
{
  return g_bytes_get_data (facts, NULL);
}

static inline const AcuityKernel *
acuity_deblur_kernel (GBytes *facts)
{
  return acuity_deblur_facts (facts)->kernel;
}
