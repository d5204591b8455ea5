/* What is kept of a frame between its readings: its keypoints. */
#pragma once

#include "core/job.h"
#include "core/lib/sift/keypoints.h"
#include "core/surface.h"

typedef struct
{
  AcuityLayer frame;
  AcuityFormat *format;       /* Gives perceptual values. */
  AcuityRect rect;            /* In its own coordinates, as the points are. */
  int step;                   /* The points were found in a picture this many times smaller. */
  AcuityKeypoints *keypoints; /* NULL until the study is made. */
} AcuityStudy;

void acuity_study_init (AcuityStudy *study, const AcuityLayer *frame);
void acuity_study_clear (AcuityStudy *study);

/* Reads the frame once. A frame of any size leaves about a megabyte. */
gboolean acuity_study_make (AcuityStudy *study, const AcuityBackend *backend, const AcuityJob *job,
                            GError **error);
