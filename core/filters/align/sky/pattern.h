/* Recognising a pattern of stars. */
#pragma once

#include "core/filters/align/sky/survey.h"

typedef struct
{
  const AcuityStar *stars; /* The brightest first. */
  int count;
} AcuityStarList;

#define ACUITY_MOST_GUESSES 4

/* Different similarities from the first list to the second, the likeliest first. Returns their
 * number. `tolerance` is in pixels. */
int acuity_pattern_guess (const AcuityStarList lists[2], AcuityRect rect, double tolerance,
                          AcuityMatrix guesses[ACUITY_MOST_GUESSES]);
