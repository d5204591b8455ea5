/* The settings of the detector and its descriptors. */
#pragma once

#include <glib.h>

typedef struct
{
  int octave_layers;
  double contrast, edge, sigma;
  gboolean upscale;
  int max_keypoints; /* 0 keeps all. */
  int descriptor;    /* AcuityDescriptor */
} AcuitySiftSettings;

#define ACUITY_LOWE_LAYERS 3
#define ACUITY_LOWE_CONTRAST 0.04
#define ACUITY_LOWE_EDGE 10
#define ACUITY_LOWE_SIGMA 1.6

static inline AcuitySiftSettings
acuity_sift_default_settings (void)
{
  return (AcuitySiftSettings){ ACUITY_LOWE_LAYERS, ACUITY_LOWE_CONTRAST, ACUITY_LOWE_EDGE,
                               ACUITY_LOWE_SIGMA, .upscale = TRUE };
}
