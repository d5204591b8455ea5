/* Deblur's stages on the card. */
#include "core/filters/deblur/stages.h"
#include "cuda/stream.h"

#define DEFINE_STAGE(name, Args) ACUITY_DEFINE_PIXEL_LAUNCH (name, Args, "deblur.deblur_run_" #name)

DEBLUR_STAGES (DEFINE_STAGE)

void
acuity_deblur_fill_cuda (AcuityDeblurStages *stages)
{
  *stages = (AcuityDeblurStages){ DEBLUR_STAGES (ACUITY_STAGE_ENTRY) };
}
