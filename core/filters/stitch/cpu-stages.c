/* Applies each formula to its image, a vector of pixels at a time. */
#include "core/filters/stitch/formulas.h"

#define DEFINE_STAGE(name, Args)                                                                   \
  ACUITY_DEFINE_PIXEL_STAGE (name, Args, acuity_stitch_##name, REAL_LANES)

ACUITY_STITCH_STAGES (DEFINE_STAGE)

void
ACUITY_FOR_ISA (acuity_stitch_fill) (AcuityStitchStages *stages)
{
  *stages = (AcuityStitchStages){ ACUITY_STITCH_STAGES (ACUITY_STAGE_ENTRY) };
}
