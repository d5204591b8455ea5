/* Where exactly stars are. */
#pragma once

#include "core/filters/align/sky/survey.h"

/* Measures each AcuityStar in the frame's own pixels, from its place and radius, and drops those
 * that are none. The frame is read on this thread. */
void acuity_stars_centre (const AcuityStudy *study, GArray *stars, int threads);
