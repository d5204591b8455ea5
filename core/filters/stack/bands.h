/* The two passes of a blend, for a few levels of the pyramid. */
#pragma once

#include "core/filters/stack/levels.h"

/* The picture that the levels leave has this many more pixels on each side, where the kernel's
 * tails reach. */
#define ACUITY_STACK_FRINGE 2

/* Blends the layers' details into the sink, which holds linear floats. Each layer's last level goes
 * to its pair of inputs in `reduced`, which are memory. With none, the last level is blended too.
 */
gboolean acuity_stack_split (AcuityStackPass pass, const AcuityPlaced *reduced,
                             const AcuityJob *job, GError **error);

/* Fills the sink with the sum of the plan's one input, those details, and the blend of the reduced
 * layers, which is in memory and has their format. */
gboolean acuity_stack_join (AcuityStackPass pass, const AcuitySurface *coarse, const AcuityJob *job,
                            GError **error);
