/* Stack Layers: many pictures of one scene become one. */
#pragma once

#include "core/filter.h"
#include "core/filters/stack/settings.h"

#define ACUITY_STACK_MAX_LAYERS 1000
/* For focus merge and exposure fusion, which keep 16 bytes for each pixel of the result. */
#define ACUITY_STACK_MAX_BLEND_MEGAPIXELS 1000

/* Each layer is two inputs: its pixels, and its mask or none. The layers and the sink are all grey,
 * or all in colour. The sink has alpha, and is filled whole. */
extern const AcuityFilter acuity_stack_filter;

/* One 8-bit layer into a sink of its size, with the same tones in 16 bits. */
extern const AcuityFilter acuity_widen_filter;

/* Refuses a job past the limits. */
gboolean acuity_stack_check (AcuityStackMode mode, int n_layers, int width, int height,
                             GError **error);
