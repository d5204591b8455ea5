/* Denoising a render with the help of its other passes. */
#pragma once

#include "core/filters/render/roles.h"
#include "core/filters/render/settings.h"
#include "core/job.h"
#include "core/surface.h"

/* A guide, of the size of the colour. It is missing where it has no surface. */
typedef struct
{
  const AcuitySurface *surface;
  const Babl *format;
} AcuityRenderGuide;

typedef struct
{
  AcuityRenderSettings settings;
  AcuityRenderGuide guides[ACUITY_N_GUIDES];
  const AcuityBackend *gpu;
  const AcuityBackend *backend; /* If set, in place of the settings' device. */
} AcuityRenderRequest;

/* A pixel's result does not depend on the canvas's area. */
gboolean acuity_render_denoise (const AcuityRenderRequest *request, const AcuityCanvas *canvas,
                                AcuityJob *job, GError **error);
