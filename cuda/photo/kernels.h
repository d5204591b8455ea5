/* What the photo denoiser's kernels and their launchers share. */
#pragma once

#include "core/filters/photo/stages.h"
#include "cuda/kernel.h"

/* The groups that a block matches, one for each thread. */
#define PHOTO_MATCH_COLUMNS 16
#define PHOTO_MATCH_ROWS 8
#define PHOTO_MATCH_THREADS (PHOTO_MATCH_COLUMNS * PHOTO_MATCH_ROWS)

typedef struct
{
  AcuityImage guide;
  AcuityPhotoGroups groups;
} AcuityPhotoMatchArgs;

typedef struct
{
  AcuityPhotoFilter filter;
  const float *variances;
  unsigned long long *sums; /* One for each float of a plane. */
  float unit;               /* The noise that counts as 1 in the sums. */
} AcuityPhotoFilterArgs;
