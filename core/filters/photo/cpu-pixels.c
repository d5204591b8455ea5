/* The photo denoiser's table of stages on the processor, and those that work pixel by pixel. */
#include "core/filters/photo/cpu-stages.h"
#include "core/filters/photo/pixel-formulas.h"

#define DEFINE_STAGE(name) ACUITY_DEFINE_PIXEL_STAGE (name, AcuityPhotoPixels, photo_##name, 1)
#define LIST_STAGE(name) .name = run_##name,

PHOTO_PIXEL_STAGES (DEFINE_STAGE)

void
acuity_add_photo_stages (AcuityPhotoStages *stages)
{
  *stages = (AcuityPhotoStages){ .match = acuity_photo_match,
                                 .collaborate = acuity_photo_collaborate,
                                 PHOTO_PIXEL_STAGES (LIST_STAGE) };
}
