/* The photo denoiser's table of stages on the processor, and those that work pixel by pixel. */
#include "core/filters/photo/cpu-stages.h"
#include "core/filters/photo/grain-formulas.h"
#include "core/filters/photo/learned-formulas.h"

#define DEFINE_STAGE(name, Args) ACUITY_DEFINE_PIXEL_STAGE (name, Args, photo_##name, 1)

PHOTO_PIXEL_STAGES (DEFINE_STAGE)

void
ACUITY_FOR_ISA (acuity_photo_fill) (AcuityPhotoStages *stages)
{
  *stages = (AcuityPhotoStages){ .match = acuity_photo_match,
                                 .collaborate = acuity_photo_collaborate,
                                 PHOTO_PIXEL_STAGES (ACUITY_STAGE_ENTRY) };
}
