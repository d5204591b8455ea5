/* The noise that `bm3d` is to remove, in the form that its stages take. */
#pragma once

#include "core/filters/photo/noise.h"

typedef struct
{
  AcuityPhotoTable fine[2], coarse; /* For luminance and for colour; and for colour's blotches. */
  float correlation;                /* From 0 for white noise, to 1 for a camera's. */
  float clipped_noise[2]; /* The deviation of white noise that was cut off at 0, and at 1. */
} AcuityPhotoTables;

void acuity_photo_tables_init (AcuityPhotoTables *tables, const AcuityPhotoNoise *noise);
