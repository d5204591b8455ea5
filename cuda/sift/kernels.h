/* The arguments of sift_images.cu and sift_points.cu. */
#pragma once

#include "core/lib/sift/histograms.h"
#include "cuda/kernel.h"

typedef struct
{
  AcuityImage from, to;
} AcuitySiftStepArgs;

typedef struct
{
  AcuityImage from;
  uint32_t *words; /* With no gaps between rows. */
} AcuitySiftHiddenArgs;

/* ---- Blurs ---- */

/* Each has a kernel of its own; a narrower Gaussian takes the next. */
#define ACUITY_SIFT_FIXED_RADII(F) F (5) F (6) F (8) F (10) F (13) F (16) F (24)
#define ACUITY_SIFT_MAX_FIXED_RADIUS 24

/* A block reads this many columns, and writes those that are not its apron. */
#define ACUITY_SIFT_BLUR_COLUMNS 128
#define ACUITY_SIFT_BLUR_ROWS 32
#define ACUITY_SIFT_BLUR_WIDTH(radius) (ACUITY_SIFT_BLUR_COLUMNS - 2 * (((radius) + 3) / 4 * 4))

/* What a block of the kernel for any radius writes. */
#define ACUITY_SIFT_WIDE_BLUR_WIDTH 512
#define ACUITY_SIFT_WIDE_BLUR_ROWS 8

typedef struct
{
  const float *from;
  float *to;
  int pitch;
  AcuityRect known, wanted; /* `wanted.x` is a multiple of 4. */
} AcuitySiftPlanes;

typedef struct
{
  AcuitySiftPlanes planes;
  float weights[ACUITY_SIFT_MAX_FIXED_RADIUS + 1];
} AcuitySiftBlurArgs;

typedef struct
{
  AcuitySiftPlanes planes;
  AcuitySiftGaussian gaussian;
} AcuitySiftWideBlurArgs;

/* ---- Points ---- */

/* What a block of `find_extrema` searches, from a column that is a multiple of 4. */
#define ACUITY_SIFT_SEARCH_WIDTH 128
#define ACUITY_SIFT_SEARCH_HEIGHT (ACUITY_THREADS * 4 / ACUITY_SIFT_SEARCH_WIDTH)

/* These kernels have one block a point. */
#define ACUITY_SIFT_ORIENT_THREADS 64
#define ACUITY_SIFT_DESCRIBE_THREADS 128

typedef struct
{
  AcuitySiftPyramid pyramid;
  const AcuitySiftSpot *from;

  AcuitySiftSpot *to;
  int *count;
  int room;
  int block_ends[ACUITY_SIFT_MAX_OCTAVES]; /* One launch searches all octaves. */

  AcuityDescriptor kind;
  uint8_t *descriptors;
} AcuitySiftPointArgs;

ACUITY_FORMULA int
acuity_sift_search_blocks_across (AcuityRect search)
{
  return acuity_divide_up (search.x % 4 + search.width, ACUITY_SIFT_SEARCH_WIDTH);
}
