/* Applies each formula to its image, a vector of pixels at a time. */
#include "core/filters/stack/formulas/pointwise.h"
#include "core/filters/stack/formulas/pyramid.h"

#define DEFINE_STAGE(name, Args)                                                                   \
  ACUITY_DEFINE_PIXEL_STAGE (name, Args, acuity_stack_##name, REAL_LANES)
#define LIST_STAGE(name, Args) .name = run_##name,

ACUITY_STACK_STAGES (DEFINE_STAGE)

void
acuity_add_stack_stages (AcuityStackStages *stages)
{
  *stages = (AcuityStackStages){ ACUITY_STACK_STAGES (LIST_STAGE) };
}
