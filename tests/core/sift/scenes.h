/* Pictures with points in them, and how to compare those. */
#pragma once

#include "core/lib/sift/sift.h"
#include "tests/core/support.h"

/* Adds a Gaussian to the colour. The first pixel's centre is (0.5, 0.5). */
void scene_add_blob (Picture *picture, double x, double y, double sigma, double height);
/* Opaque and of one grey. */
Picture *scene_new_flat (int width, int height, int channels, float grey);
/* With blobs of all sizes. */
Picture *scene_new (int width, int height, int channels);

/* The picture's values count as perceptual. `source` is filled in, and must last. */
AcuitySiftTarget scene_target (const Picture *picture, AcuitySurface *source);
AcuityKeypoints *scene_find (const AcuityBackend *backend, const Picture *picture,
                             const AcuitySiftSettings *settings);

/* The index of a point within `tolerance` in pixels, in relative scale and in radians, or -1. */
int keypoints_look_up (const AcuityKeypoints *keypoints, AcuityKeypoint point, double tolerance);
void assert_keypoints_equal (const AcuityKeypoints *actual, const AcuityKeypoints *expected);
