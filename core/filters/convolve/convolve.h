/* Convolve. Its inputs are the layer, and the kernel's layer if there is one. */
#pragma once

#include "core/filter.h"
#include "core/filters/convolve/settings.h"

extern const AcuityFilter acuity_convolve_filter;

/* Its facts are the kernel. This takes one. */
GBytes *acuity_convolve_facts_new (AcuityKernel *kernel);

static inline const AcuityKernel *
acuity_convolve_kernel (GBytes *facts)
{
  return g_bytes_get_data (facts, NULL);
}
