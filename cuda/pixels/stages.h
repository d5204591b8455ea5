/* What the CUDA back end itself computes; see AcuityBackend. */
#pragma once

#include "core/lane.h"

void acuity_cuda_unpack (AcuityLane *lane, AcuityPixels from, const AcuityFormat *format,
                         const AcuityImage *to);
void acuity_cuda_pack (AcuityLane *lane, const AcuityImage *from, const AcuityFormat *format,
                       AcuityPixels to);
AcuitySpeed acuity_cuda_measure (AcuityLane *lane);
