/* What is known of the frames, whatever the projection. */
#pragma once

#include "core/filters/align/fit.h"
#include "core/filters/stitch/camera.h"
#include "core/filters/stitch/thumb.h"

/* Frames of one size, either way up, share a lens. Where there are more sizes, the rest have none.
 */
#define ACUITY_MOST_LENSES 4
#define ACUITY_NO_LENS (-1)
#define ACUITY_VIGNETTE_TERMS 3

typedef enum
{
  ACUITY_FATE_STITCHED,
  ACUITY_FATE_BLANK,
  ACUITY_FATE_ALONE,
  ACUITY_FATE_ELSEWHERE, /* It belongs to another scene. */
} AcuityFate;

typedef struct
{
  AcuityRect rect;
  AcuityThumb thumb;
  AcuityFate fate;
  int lens;
  AcuityCamera camera;
  double gains[3]; /* See tone.h. */
} AcuityShot;

/* Two frames that overlap. */
typedef struct
{
  int from, to;
  GArray *matches;  /* AcuityPair: all that look alike, right or wrong. */
  GArray *inliers;  /* AcuityPair */
  int strength;     /* The number of inliers, before they were thinned. */
  gboolean is_used; /* It agrees with the other ties. */
} AcuityTie;

typedef struct
{
  int count;
  AcuityShot *shots;
  GArray *ties; /* AcuityTie, among the stitched frames. */
  int scenes;   /* How many groups of two or more frames there are. */

  gboolean is_flat;
  double residual; /* The median of the inliers' distances, in pixels. */
  double shoulder;
  double vignettes[ACUITY_MOST_LENSES][ACUITY_VIGNETTE_TERMS];
} AcuityStitchScene;

static inline AcuityTie *
acuity_scene_tie (const AcuityStitchScene *scene, guint index)
{
  return &g_array_index (scene->ties, AcuityTie, index);
}

static inline gboolean
acuity_shot_is_stitched (const AcuityShot *shot)
{
  return shot->fate == ACUITY_FATE_STITCHED;
}

/* Reads each frame twice, and keeps no pointer to any. It is an error if no two of them fit. */
AcuityStitchScene *acuity_stitch_scene_new (const AcuityLayer *frames, int count, double focal_hint,
                                            const AcuityBackend *backend, const AcuityJob *job,
                                            GError **error);
void acuity_stitch_scene_free (AcuityStitchScene *scene);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityStitchScene, acuity_stitch_scene_free)
