/* The stages of Stitch Panorama on the card. */
#include "core/filters/stitch/stages.h"
#include "cuda/stream.h"

#define DEFINE_STAGE(name, Args) ACUITY_DEFINE_PIXEL_LAUNCH (name, Args, "stitch.stitch_" #name)

ACUITY_STITCH_STAGES (DEFINE_STAGE)

void
acuity_stitch_fill_cuda (AcuityStitchStages *stages)
{
  *stages = (AcuityStitchStages){ ACUITY_STITCH_STAGES (ACUITY_STAGE_ENTRY) };
}
