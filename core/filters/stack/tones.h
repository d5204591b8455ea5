/* The curve from one picture's tones to another's, where much may have moved between them. */
#pragma once

#include "core/filters/stack/facts.h"

/* One colour of both pictures at the same places. */
typedef struct
{
  float *tones[2];
  float whites[2]; /* Where each is clipped. */
  int count;
} AcuityStackPairs;

/* Fewer pairs than this say nothing. */
#define ACUITY_STACK_FEWEST_PAIRS 12

/* The table that changes nothing. */
void acuity_stack_table_init (AcuityStackTable table, float steps_a_unit);
float acuity_stack_table_at (const AcuityStackTable table, float steps_a_unit, float tone);

/* Sets the link's curves, from the first picture to the second, by the pairs of each colour. */
void acuity_stack_fit_tones (const AcuityStackPairs *pairs, int colors, AcuityStackLink *link);

/* How much more light the second had, by the link's curve for these pairs and its table of light.
 */
double acuity_stack_fit_gain (const AcuityStackPairs *pairs, int color,
                              const AcuityStackLink *link);
