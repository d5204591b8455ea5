/* The stages of Stack Layers on the card. */
#include "core/filters/stack/stages.h"
#include "cuda/stream.h"

#define DEFINE_STAGE(name, Args) ACUITY_DEFINE_PIXEL_LAUNCH (name, Args, "stack.stack_" #name)

ACUITY_STACK_STAGES (DEFINE_STAGE)

void
acuity_stack_fill_cuda (AcuityStackStages *stages)
{
  *stages = (AcuityStackStages){ ACUITY_STACK_STAGES (ACUITY_STAGE_ENTRY) };
}
