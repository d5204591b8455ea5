/* Applies the facts of a focus series to a tile. */
#pragma once

#include "core/filters/stack/facts.h"

typedef struct
{
  const AcuityStackPass *pass;
  AcuityLane *lane;
  AcuityRect area; /* On the sink. */
  AcuityImage veto, cells, tables;
} AcuityStackScreen;

AcuityStackScreen acuity_stack_screen_take (const AcuityStackPass *pass, AcuityStackRoom *room,
                                            AcuityRect area);

/* Covers the layer's stuck pixels, matches its tones, and gives it its veto. */
void acuity_stack_screen_layer (const AcuityStackScreen *self, int layer,
                                AcuityStackSource *source);

/* The depth of the area. */
AcuityStackMap acuity_stack_screen_depth (const AcuityStackScreen *self);
