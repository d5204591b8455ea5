/* One round of the estimate. training/blind/model.py does the same. */
#pragma once

#include "core/filters/deblur/spot.h"
#include "core/lib/fft/whole.h"

#define ACUITY_MOST_REACH 39

/* A periodic grey picture, as the rounds see it. */
typedef struct
{
  AcuityWaves slopes; /* Across and down. Where they are not known, the last round's guess. */
  guint8 *is_known;
  double area;   /* Of those that are, plus 1. */
  double energy; /* The sum of their squares. */
  float noise;   /* A pixel's deviation. */
  int reach;     /* The kernel is 0 further than this from its centre, along either axis. */
  int age;       /* The rounds that it has had. */
} AcuitySlopes;

/* For a frequency of which a kernel has `passed` this share of the power, and where a picture's
 * slopes have `rough` times its own: the power of a photo's slopes, which are a little stronger at
 * low frequencies, and how well it tells the contrast. */
static inline float
acuity_slopes_usual (float passed, float rough)
{
  return passed / sqrtf (sqrtf (rough + 0.005F));
}

static inline float
acuity_slopes_trust (float passed, float rough)
{
  return passed * rough / ((passed + 0.1F) * (rough + 0.1F));
}

/* In the lane's scratch. The greys are NaN where they are not known, and their sides are multiples
 * of 8. */
AcuitySlopes acuity_slopes_new (AcuityLane *lane, const AcuityImage *greys, float noise, int reach);

/* Mends the kernel. The lane is the processor's. */
void acuity_slopes_round (AcuitySlopes *slopes, AcuityLane *lane, AcuitySpot *kernel);
/* With the kernel undone, how far the slopes are from being few and steep: under 1, and higher for
 * echoes. */
double acuity_slopes_clutter (AcuitySlopes *slopes, AcuityLane *lane, const AcuitySpot *kernel);
