/* Which of the pixels that stand out in a focus series are stuck. */
#pragma once

#include "core/filters/stack/vetoes.h"

/* Leaves those in each layer's spots, and returns how many there are in all. Uses no facts. */
gsize acuity_stack_keep_stuck_spots (const AcuityStackSeries *series, int count, int side);
