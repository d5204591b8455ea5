/* What the files of Stack Layers for each instruction set share. */
#pragma once

#include "core/cpu/stages.h"
#include "core/filters/stack/stages.h"

#define acuity_stack_combine_bytes ACUITY_FOR_ISA (acuity_stack_combine_bytes)

gboolean acuity_stack_combine_bytes (AcuityLane *lane, const AcuityStackBytes *args);
