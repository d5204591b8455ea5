/* What a layer's difference from its guide has that noise explains, band by band. */
#pragma once

#include "core/filters/stack/facts.h"

/* How far a difference must reach past the tile. */
#define ACUITY_STACK_AGREE_MARGIN 62

typedef struct
{
  AcuityStackRoom room;
  gboolean is_bracket;
  int count;                              /* Of layers. */
  AcuityImage levels[ACUITY_STACK_BANDS]; /* The caller fills the first. */
  AcuityImage bands[ACUITY_STACK_BANDS], energy[ACUITY_STACK_LEVELS];
  AcuityImage trust[ACUITY_STACK_BANDS], sums[ACUITY_STACK_BANDS];
} AcuityStackAgreement;

/* For the room's tile. */
AcuityStackAgreement acuity_stack_agreement_take (const AcuityStackPass *pass,
                                                  AcuityStackRoom *room);

/* Leaves the guide alone in the sums. */
void acuity_stack_agreement_start (const AcuityStackAgreement *self);
/* Splits the first level into bands, and gives each its trust. */
void acuity_stack_agreement_weigh (const AcuityStackAgreement *self,
                                   const AcuityStackLimits *limits);
/* Adds those to the sums: in a burst as one more layer of a mean. */
void acuity_stack_agreement_admit (const AcuityStackAgreement *self);
/* Returns the change to the guide, which takes the place of the sums. */
AcuityImage acuity_stack_agreement_finish (const AcuityStackAgreement *self);

/* The level at which a band's trust lies. */
static inline int
acuity_stack_trust_level (int band)
{
  return MIN (band + 1, ACUITY_STACK_LEVELS);
}
