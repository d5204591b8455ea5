/* The settings of Align Layers. */
#pragma once

#include "core/params.h"

typedef enum
{
  ACUITY_MODEL_HOMOGRAPHY,
  ACUITY_MODEL_AFFINE,
  ACUITY_MODEL_SIMILARITY,
  ACUITY_MODEL_RIGID,
  ACUITY_MODEL_TRANSLATION,
} AcuityModel;

typedef enum
{
  ACUITY_CANVAS_KEEP,
  ACUITY_CANVAS_CROP,
  ACUITY_CANVAS_EXPAND,
} AcuityCanvasRule;

typedef enum
{
  ACUITY_LOCAL_AUTO,
  ACUITY_LOCAL_ON,
  ACUITY_LOCAL_OFF,
} AcuityLocalRule;

typedef struct
{
  int model;  /* AcuityModel */
  int canvas; /* AcuityCanvasRule */
  gboolean apply, show_matches;
  int device; /* AcuityDevice */
  int local;  /* AcuityLocalRule */

  int reference; /* No parameter: the index of the frame that stays in place. */
} AcuityAlignSettings;

/* There is nothing to clear. */
extern const AcuityParam acuity_align_params[];
