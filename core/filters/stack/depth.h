/* Which layer of a focus series is sharpest in each cell. */
#pragma once

#include "core/filters/stack/vetoes.h"

/* Fills the depths of the series' facts, once their says are final. */
void acuity_stack_find_depths (const AcuityStackSeries *series);
