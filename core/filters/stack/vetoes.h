/* Where a layer of a focus series has light that defocus does not explain. Defocus moves light but
 * keeps its sum, so the difference of two frames has both signs in any wide window. */
#pragma once

#include "core/filters/stack/cells.h"

#define ACUITY_STACK_WORK_GRIDS 6
/* The reach of that window, in cells. */
#define ACUITY_STACK_WIDE 8

typedef struct
{
  AcuityStackGrid grid;
  const AcuityStackCells *layers; /* With the same tones. */
  AcuityStackFacts *facts;        /* Whose says are lowered. */
  AcuityQuad *work[ACUITY_STACK_WORK_GRIDS];
  guint8 *glitter; /* Cells near a glint of any layer. The search for discs sets it. */
} AcuityStackSeries;

/* Against the discs that a glint becomes out of focus. */
void acuity_stack_veto_discs (const AcuityStackSeries *series);

/* Against whatever is not as in the reference. */
void acuity_stack_veto_ghosts (const AcuityStackSeries *series);

/* Lowers a layer's say up to `reach` from the cells where the first number of `marks` is 1. */
void acuity_stack_veto (const AcuityStackSeries *series, int layer, AcuityQuad *marks, int reach);
