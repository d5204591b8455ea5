/* Denoising a photo by itself: BM3D, with the noise measured first. */
#pragma once

#include "core/filters/photo/noise.h"
#include "core/filters/photo/settings.h"

typedef struct
{
  AcuityPhotoSettings settings;
  const AcuityPhotoNoise *noise; /* NULL has it measured. */
  const AcuityBackend *gpu;
  const AcuityBackend *backend; /* If set, in place of the settings' device. */
} AcuityPhotoRequest;

/* Of the whole source, whatever the canvas's area. */
gboolean acuity_photo_measure (const AcuityCanvas *canvas, const AcuityJob *job,
                               AcuityPhotoNoise *noise, GError **error);

/* A pixel's result does not depend on the canvas's area. */
gboolean acuity_photo_denoise (const AcuityPhotoRequest *request, const AcuityCanvas *canvas,
                               AcuityJob *job, GError **error);
