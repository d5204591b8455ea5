/* The points of a picture, as the detector hands them over. */
#pragma once

#include "core/lib/sift/histograms.h"

#include <glib.h>

typedef struct
{
  float x, y;     /* With y down, and the first pixel's centre at (0.5, 0.5). */
  float scale;    /* The Gaussian's sigma, in pixels. */
  float angle;    /* In radians from +x towards +y, from 0 up to 2 pi. */
  float response; /* The size of the difference of Gaussians, where white is 1. */
} AcuityKeypoint;

/* Sorted by y, then x, scale and angle. A place with several orientations has a point for each. */
typedef struct
{
  int count;
  AcuityKeypoint *points;
  AcuityDescriptor kind;
  guint8 *descriptors; /* acuity_descriptor_size() bytes a point; NULL if none were asked for. */
} AcuityKeypoints;

void acuity_keypoints_free (AcuityKeypoints *keypoints);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityKeypoints, acuity_keypoints_free)
