/* What a method of denoising does for the filter. */
#pragma once

#include "core/filters/photo/noise.h"
#include "core/filters/photo/tables.h"
#include "core/tiler.h"

typedef struct
{
  AcuityPhotoQuality quality;
  const AcuityBackend *backend;
  int threads;
  gboolean has_alpha;
  int width, height; /* Of the layer. */
  float exposure;    /* Brings its values to the scale of the noise's tones. */

  /* For `learned`. */
  AcuityPhotoHints hints;
  float shares[2];
  /* For `bm3d`. */
  AcuityPhotoTables tables;
} AcuityPhotoSetup;

typedef struct
{
  /* For each quality: seconds for a megapixel, on one thread and on a card. */
  double cpu_seconds[2], gpu_seconds[2];
  int tile_sides[2];
  AcuityPadding padding;

  /* Sets the method's own part of `setup`. */
  void (*tell) (AcuityPhotoSetup *setup, const AcuityPhotoNoise *measured,
                const AcuityPhotoSettings *settings);
  /* How far past an area its input must reach. */
  int (*margin) (const AcuityPhotoSetup *setup);
  /* For an area of this size. */
  gsize (*scratch_bytes) (const AcuityPhotoSetup *setup, int width, int height);
  /* `area` in straight colour. The input, with colour times alpha, is `piece` of the layer. All
   * grids are counted from the layer's corner, so tiles leave no seams. */
  AcuityImage (*denoise) (const AcuityPhotoSetup *setup, AcuityLane *lane, const AcuityImage *input,
                          AcuityRect piece, AcuityRect area);
} AcuityPhotoMethod;

extern const AcuityPhotoMethod acuity_photo_learned, acuity_photo_bm3d;
