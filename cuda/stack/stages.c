/* The stages of Stack Layers on the card. */
#include "cuda/stream.h"

#define DEFINE_STAGE(name, Args)                                                                   \
  static void run_##name (AcuityLane *lane, const Args *args)                                      \
  {                                                                                                \
    if (acuity_lane_poll (lane))                                                                   \
      acuity_cuda_launch_for_pixels (lane, "stack.stack_" #name, &args->to, args);                 \
  }

#define LIST_STAGE(name, Args) .name = run_##name,

ACUITY_STACK_STAGES (DEFINE_STAGE)

void
acuity_cuda_add_stack_stages (AcuityStackStages *stages)
{
  *stages = (AcuityStackStages){ ACUITY_STACK_STAGES (LIST_STAGE) };
}
