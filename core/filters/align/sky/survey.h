/* What a frame has of a night sky: stars, or one bright body on black. */
#pragma once

#include "core/filters/align/matrix.h"
#include "core/filters/align/study.h"

/* Any point of light, and so a hot pixel too. */
typedef struct
{
  AcuityPoint at;
  float flux;
  float width;    /* A Gaussian's deviation, in pixels. */
  float variance; /* Of each coordinate. */
  int radius;     /* It ends within this. */
} AcuityStar;

/* In the frame's own pixels. */
struct AcuitySky
{
  AcuityPoint centre; /* Of the body. */
  AcuityRect bounds;  /* It has no width where there is none. */
  double area;
  int count;          /* 0 unless the frame looks like a sky. */
  guint8 *is_busy;    /* With stars: for each block, whether it shows more than points. */
  AcuityStar stars[]; /* The brightest first. */
};

#define ACUITY_FEWEST_STARS 7

/* From the study's grey picture, and the frame around each star. Give it to g_free(). */
AcuitySky *acuity_sky_survey (const AcuityStudy *study, int threads);

/* The share of these AcuityPair that start where a frame with stars shows more than points. */
double acuity_sky_busy_share (const AcuityStudy *study, const GArray *pairs);
