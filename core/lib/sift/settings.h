/* The settings of the detector and its descriptors. */
#pragma once

#include "core/params.h"

typedef struct
{
  int octave_layers;
  double contrast, edge, sigma;
  gboolean upscale;
  int max_keypoints; /* 0 keeps all. */
  int descriptor;    /* AcuityDescriptor */
  int device;        /* AcuityDevice */
} AcuitySiftSettings;

/* acuity_params_init() gives Lowe's values. There is nothing to clear. */
extern const AcuityParam acuity_sift_params[];
