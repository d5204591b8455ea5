/* Bundle adjustment: all frames' places, the focal length and the lenses, fitted to all ties. */
#pragma once

#include "core/filters/stitch/scene.h"

/* What one frame is free to do. A model has the first few. Of a flat scene, the first two move. */
typedef enum
{
  ACUITY_MOTION_PITCH,
  ACUITY_MOTION_YAW,
  ACUITY_MOTION_ROLL,
  ACUITY_MOTION_ZOOM,
  /* These take up what parallax, a rolling shutter, a cutting or a camera held askew do to it. */
  ACUITY_MOTION_SQUEEZE,
  ACUITY_MOTION_SHEAR,
  ACUITY_MOTION_TILT_X,
  ACUITY_MOTION_TILT_Y,
  ACUITY_N_MOTIONS,
} AcuityMotion;

#define ACUITY_FREEDOM_RIGID ACUITY_MOTION_ZOOM
#define ACUITY_FREEDOM_ZOOMING ACUITY_MOTION_SQUEEZE
#define ACUITY_FREEDOM_LOOSE ACUITY_N_MOTIONS

typedef struct
{
  AcuityMatrix base;              /* A rotation, or a rigid motion of the plane. */
  double shape[ACUITY_N_MOTIONS]; /* From the zoom on, which is a logarithm. */
} AcuityStance;

typedef struct
{
  gboolean is_flat;
  int freedom;
  double focal; /* In pixels; 1 for a flat scene. */
  /* What it is thought to be, and by how much its logarithm may be off. */
  double likely_focal, focal_doubt;
  double lenses[ACUITY_MOST_LENSES][2];
  AcuityStance stances[];
} AcuityRig;

/* Both are for g_free(). */
AcuityRig *acuity_rig_new (const AcuityStitchScene *scene, gboolean is_flat, double focal);
AcuityRig *acuity_rig_copy (const AcuityStitchScene *scene, const AcuityRig *rig);

AcuityCamera acuity_rig_camera (const AcuityRig *rig, const AcuityStitchScene *scene, int frame);

/* The squared distance, in pixels, by which two cameras miss a pair. It is finite. */
double acuity_pair_miss (const AcuityCamera *from, const AcuityCamera *to, const AcuityPair *pair);
/* The median of that over a tie's inliers: as it is, or times their weights. */
double acuity_rig_miss (const AcuityRig *rig, const AcuityStitchScene *scene, const AcuityTie *tie,
                        gboolean is_weighted);

/* By the ties that are used. */
gboolean acuity_bundle_adjust (AcuityRig *rig, const AcuityStitchScene *scene, const AcuityJob *job,
                               GError **error);
