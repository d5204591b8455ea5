/* Denoise Render's parameters. */
#pragma once

#include "core/params.h"

/* Scripts and saved settings depend on these: only append. */
typedef enum
{
  ACUITY_RENDER_COLLABORATIVE,
  ACUITY_RENDER_ADAPTIVE,
  ACUITY_RENDER_LEARNED,
} AcuityRenderMethod;

#define ACUITY_RENDER_DEFAULT_RADIUS 8

typedef struct
{
  gboolean find_guides;
  int method;
  double strength;
  int radius;
  int device;
} AcuityRenderSettings;

/* Starts with the guides, in the order of AcuityRole. */
extern const AcuityParam acuity_render_params[];
