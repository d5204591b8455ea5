/* What the photo denoiser's files for each instruction set share. */
#pragma once

#include "core/cpu/stages.h"
#include "core/filters/photo/stages.h"

#define acuity_photo_match ACUITY_FOR_ISA (acuity_photo_match)
#define acuity_photo_collaborate ACUITY_FOR_ISA (acuity_photo_collaborate)

void acuity_photo_match (AcuityLane *lane, const AcuityImage *guide,
                         const AcuityPhotoGroups *groups);
void acuity_photo_collaborate (AcuityLane *lane, const AcuityPhotoFilter *filter,
                               const AcuityPhotoTable *table);
