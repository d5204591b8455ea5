/* Normalised patches around the points, as learned descriptors take them. */
#pragma once

#include "core/job.h"
#include "core/lib/sift/keypoints.h"
#include "core/surface.h"

#define ACUITY_PATCH_SIZE 32

/* Rows run along the point's angle. The mean is 0 and the deviation 32, unless all values are 0. */
typedef gint8 AcuityPatch[ACUITY_PATCH_SIZE][ACUITY_PATCH_SIZE];

/* One for each point, 2 x `magnification` x its scale wide, from the grey picture that the detector
 * sees. Past the edge, that repeats. Free them with acuity_host_release(). */
AcuityPatch *acuity_sift_cut_patches (const AcuityKeypoints *keypoints, double magnification,
                                      const AcuitySurface *source, const Babl *format,
                                      const AcuityJob *job, GError **error);

/* The size of a contact sheet: a nearly square grid of the patches, in reading order. */
void acuity_patch_sheet_size (int count, int *width, int *height);
/* `sheet` has that size and one byte a pixel, which gets a patch's value plus 128. */
void acuity_patch_sheet_draw (const AcuityPatch *patches, int count, const AcuitySurface *sheet);
