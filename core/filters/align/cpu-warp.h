/* The processor's resampling stage, for one instruction set. */
#pragma once

#include "core/cpu/stages.h"
#include "core/filters/align/formulas.h"
#include "core/filters/align/stages.h"

#define acuity_cpu_warp ACUITY_FOR_ISA (acuity_cpu_warp)

void acuity_cpu_warp (AcuityLane *lane, const AcuityWarp *warp);
