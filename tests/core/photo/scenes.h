/* Scenes whose noise is known, and Denoise Photo's work on them. */
#pragma once

#include "core/filters/photo/denoise.h"
#include "tests/core/support.h"

#define LEVEL (1.0 / 255)

double normal (void);
/* Squares of many greys and a few colours. */
Picture *scene_new (int width, int height, int channels);
/* Noise of this deviation, summed over boxes `width` across, in the colour channels. */
Picture *with_noise (const Picture *scene, double deviation, int width);
double rms_error (const Picture *picture, const Picture *truth);

AcuityPhotoNoise measure (const Picture *picture);

typedef struct
{
  AcuityPhotoSettings settings;
  const AcuityPhotoNoise *noise; /* NULL has it measured. */
  const AcuityBackend *backend;
} Request;

/* With the quality `fast`. */
Request request_for (const AcuityBackend *backend, AcuityPhotoMethodChoice method);
void denoise_into (const Request *request, const Picture *noisy, AcuityRect area, AcuityJob job,
                   Picture *result);
Picture *denoise (const Request *request, const Picture *noisy);
