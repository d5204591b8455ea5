/* Small squares of two frames at full resolution, spread over their overlap, in the same tones. */
#pragma once

#include "core/filters/align/matrix.h"
#include "core/filters/align/study.h"

/* A patch is compared over its core. The rim is for blurs and gradients. */
#define ACUITY_PATCH_CORE 32
#define ACUITY_PATCH_RIM 3
#define ACUITY_PATCH_SIDE (ACUITY_PATCH_CORE + 2 * ACUITY_PATCH_RIM)

enum
{
  ACUITY_FIXED,
  ACUITY_MOVING,
};

/* Part of a frame. Hidden pixels are NaN. */
typedef struct
{
  AcuityRect rect;
  float *grey;
  guint8 *stored; /* Only while the patches are cut. */
} AcuityCutting;

typedef struct
{
  AcuityRect square; /* In the fixed frame, with the rim. */
  AcuityCutting cuttings[2];
} AcuityPatchPair;

/* `forth` leads from the fixed frame to the moving one, and may be a few pixels off. `body` is
 * NULL, or the part of the fixed frame that counts, on a sensor that may have hot pixels. The
 * frames are read on this thread. Returns an array of AcuityPatchPair, which owns their pixels. */
GArray *acuity_patches_cut (const AcuityStudy *const studies[2], const AcuityMatrix *forth,
                            const AcuityRect *body, int threads);
