/* Moving a frame's pixels, once, with a Lanczos kernel. */
#pragma once

#include "core/filter.h"
#include "core/filters/align/arguments.h"
#include "core/filters/align/matrix.h"

/* A warp's `lanczos`, and its `stretch` for a picture that becomes this many times smaller. */
const AcuityLanczos *acuity_lanczos (void);
float acuity_lanczos_stretch (double shrinking);

typedef struct
{
  AcuityMatrix matrix; /* From the input's own coordinates to the sink's. It must be plausible. */
  int device;          /* AcuityDevice */
  int frame;           /* Whose field to follow, where there are facts. */
} AcuityResampleSettings;

/* It has one input, and works on the values as they are stored. The sink's format is the input's,
 * or that with alpha; where it has alpha, what the input does not cover is transparent. It has no
 * facts of its own, but takes Align's: an AcuityField for each frame, in the coordinates of the
 * sink's place. */
extern const AcuityFilter acuity_resample_filter;
