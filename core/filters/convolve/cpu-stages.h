/* The groups of convolution's stages on the processor, for one instruction set. */
#pragma once

#include "core/cpu/stages.h"
#include "core/filters/convolve/stages.h"

#define acuity_add_direct_stage ACUITY_FOR_ISA (acuity_add_direct_stage)
#define acuity_add_rgba_stage ACUITY_FOR_ISA (acuity_add_rgba_stage)
#define acuity_add_fft_stages ACUITY_FOR_ISA (acuity_add_fft_stages)

void acuity_add_direct_stage (AcuityConvolveStages *stages);
void acuity_add_rgba_stage (AcuityConvolveStages *stages);
void acuity_add_fft_stages (AcuityConvolveStages *stages);
