/* The noise that the filter is to remove, in the form that its stages take. */
#pragma once

#include "core/filters/photo/noise.h"
#include "core/filters/photo/settings.h"

typedef struct
{
  AcuityPhotoTable fine[3], coarse[3];
  gboolean has_blotches;
  float correlation; /* From 0 for white noise, to 1 for a camera's. */
  float clipped_noise[2];
} AcuityPhotoTables;

/* Free it with g_free(). */
AcuityPhotoTables *acuity_photo_tables_new (const AcuityPhotoNoise *noise,
                                            const AcuityPhotoSettings *settings);
