/* Stack Layers: many pictures of one scene become one. */
#pragma once

#include "core/filters/stack/settings.h"
#include "core/job.h"
#include "core/surface.h"

#define ACUITY_STACK_MAX_LAYERS 1000
/* For focus merge and exposure fusion, which keep 16 bytes for each pixel of the result. */
#define ACUITY_STACK_MAX_BLEND_MEGAPIXELS 1000

typedef struct
{
  const AcuitySurface *pixels, *mask; /* The mask has the layer's size, or is NULL. */
  const Babl *format, *mask_format;
  int x, y; /* Of its corner, on the sink. */
} AcuityStackLayer;

/* The layers and the sink are all grey, or all in colour. */
typedef struct
{
  AcuityStackSettings settings;
  const AcuityStackLayer *layers;
  int n_layers;
  const AcuitySurface *sink;
  const Babl *format; /* The sink's, with alpha. */

  const AcuityBackend *gpu;
  const AcuityBackend *backend; /* If not NULL, this is used whatever `device` says. */
} AcuityStackRequest;

/* Refuses a job past the limits. */
gboolean acuity_stack_check (AcuityStackMode mode, int n_layers, int width, int height,
                             GError **error);

/* Fills the whole sink. After a failure, any part of it may have been written. */
gboolean acuity_stack_run (const AcuityStackRequest *request, AcuityJob *job, GError **error);
