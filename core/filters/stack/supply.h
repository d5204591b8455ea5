/* A tile's layers as a blend or a radiance map takes them. A bracket's are remade from the
 * reference where they differ from it or end, and those of a focus series are screened. */
#pragma once

#include "core/filters/stack/agree.h"
#include "core/filters/stack/screen.h"

/* A bracket of more layers is mended again each time that it is gone through. */
#define ACUITY_STACK_MOST_KEPT 7

typedef struct
{
  const AcuityStackPass *pass;
  const AcuityPiece *pieces;
  AcuityLane *lane;
  AcuityRect area; /* Of the sources, on the sink. */
  AcuityImage pixels, mask;
  AcuityStackScreen screen;

  /* For a bracket. */
  AcuityStackAgreement agreement;
  AcuityImage tables, reference, guide, noise, extra, feather;
  AcuityImage mended[ACUITY_STACK_MOST_KEPT];
  int n_kept; /* Or -1, where none are. */
} AcuityStackSupply;

/* How far the inputs reach past a tile whose sources have `margin`. */
int acuity_stack_supply_margin (const AcuityStackPass *pass, int margin);

/* `pieces` is NULL where the room only counts. */
AcuityStackSupply acuity_stack_supply_take (const AcuityStackPass *pass, AcuityStackRoom *room,
                                            const AcuityPiece *pieces, int margin);

/* Whether the layer of this turn may cover the whole sink, whatever its size. */
gboolean acuity_stack_supply_fills (const AcuityStackPass *pass, int turn);
int acuity_stack_supply_layer (const AcuityStackPass *pass, int turn);

/* Turns go from 0 through all layers, any number of times. A source lasts until the next turn.
 * Returns FALSE where the layer has no part in the tile. */
gboolean acuity_stack_supply_get (AcuityStackSupply *self, int turn, AcuityStackSource *source);
