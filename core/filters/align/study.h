/* What is kept of a frame between its readings: its keypoints and stars. */
#pragma once

#include "core/job.h"
#include "core/lib/sift/keypoints.h"
#include "core/surface.h"

typedef struct AcuitySky AcuitySky;

typedef struct
{
  AcuityLayer frame;
  AcuityFormat *format;       /* Gives perceptual values. */
  AcuityRect rect;            /* In its own coordinates, as the points are. */
  int step;                   /* The points were found in a picture this many times smaller. */
  AcuityKeypoints *keypoints; /* NULL until the study is made. */
  AcuitySky *sky;
  float *grey;       /* That picture, or NULL. It is not finite where the frame is hidden. */
  int width, height; /* Its size. */

  /* These may be changed before it is made. */
  int most_points;
  gboolean ignores_sky;
} AcuityStudy;

void acuity_study_init (AcuityStudy *study, const AcuityLayer *frame);
void acuity_study_clear (AcuityStudy *study);

/* Reads the frame once. Without its grey picture, a frame of any size leaves about a megabyte.
 * Making it again only brings that picture back. */
gboolean acuity_study_make (AcuityStudy *study, const AcuityBackend *backend, const AcuityJob *job,
                            GError **error);
void acuity_study_drop_grey (AcuityStudy *study);

typedef float AcuityRgba[4];

/* From pixels as the frame stores them to perceptual values. */
void acuity_study_decode (const AcuityStudy *study, const guint8 *stored, AcuityRgba *pixels,
                          gsize count);

static inline gboolean
acuity_rgba_is_visible (const AcuityRgba pixel)
{
  return pixel[3] >= 0.25F && acuity_is_finite (pixel[0] + pixel[1] + pixel[2]);
}
