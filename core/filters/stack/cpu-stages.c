/* Applies each formula to its image, a vector of pixels at a time. */
#include "core/filters/stack/cpu-stages.h"
#include "core/filters/stack/formulas/focus.h"
#include "core/filters/stack/formulas/guided.h"
#include "core/filters/stack/formulas/pointwise.h"
#include "core/filters/stack/formulas/pyramid.h"

#define DEFINE_STAGE(name, Args)                                                                   \
  ACUITY_DEFINE_PIXEL_STAGE (name, Args, acuity_stack_##name, REAL_LANES)

ACUITY_STACK_STAGES (DEFINE_STAGE)
DEFINE_STAGE (scan, AcuityStackScanArgs)

void
ACUITY_FOR_ISA (acuity_stack_fill) (AcuityStackStages *stages)
{
  *stages = (AcuityStackStages){ .combine_bytes = acuity_stack_combine_bytes,
                                 .scan = run_scan,
                                 ACUITY_STACK_STAGES (ACUITY_STAGE_ENTRY) };
}
