/* The settings of Stitch Panorama. */
#pragma once

#include "core/params.h"

#define ACUITY_STITCH_MAX_FRAMES 1000
#define ACUITY_STITCH_MAX_MEGAPIXELS 2000

/* Scripts may store the number: only append. */
typedef enum
{
  ACUITY_PROJECTION_AUTO,
  ACUITY_PROJECTION_PLANE,
  ACUITY_PROJECTION_CYLINDER,
  ACUITY_PROJECTION_SPHERE,
} AcuityProjection;

typedef enum
{
  ACUITY_STITCH_PICTURE,
  ACUITY_STITCH_LAYERS,
} AcuityStitchResult;

/* How the scene is laid out flat. */
typedef struct
{
  int projection;          /* AcuityProjection */
  double yaw, pitch, roll; /* In degrees. */
} AcuityOutlook;

typedef struct
{
  AcuityOutlook outlook;
  gboolean crop;
  int result; /* AcuityStitchResult */
  int device; /* AcuityDevice */

  /* No parameters. */
  double focal_hint; /* For 35 mm film, in millimetres; or 0. */
  int sketch_side;   /* If not 0, the layout is a preview's, which is at most this long. */
  /* If not 0, the sink gets this frame alone, or its mask, counted from 1. It is the only input,
   * and the facts are those of all frames. */
  int own_frame;
  gboolean is_mask;
} AcuityStitchSettings;

/* There is nothing to clear. */
extern const AcuityParam acuity_stitch_params[];
