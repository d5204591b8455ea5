/* A made-up render whose true picture is known: a ball over a chequered wall, with a soft shadow.
 */
#pragma once

#include "core/filters/render/denoise.h"
#include "tests/core/support.h"

typedef struct
{
  Picture *truth, *noisy;
  Picture *guides[ACUITY_N_GUIDES]; /* Those that are NULL are not used. */
  AcuityRenderSettings settings;
  int threads, tile_size;
  AcuityRect area;
} Scene;

/* Has an albedo, normals and depth. The noise's deviation is `noise` times the colour. */
Scene *scene_new (int width, int height, int channels, double noise);
void scene_free (Scene *scene);
Picture *scene_denoise (const Scene *scene, const AcuityBackend *backend);

/* Of premultiplied colour and alpha, for a peak of 1. */
double picture_psnr (const Picture *picture, const Picture *truth);
double picture_mean (const Picture *picture);
void picture_scale (Picture *picture, float gain, float offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Scene, scene_free)
