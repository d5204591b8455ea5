/* Smooth values over a patch's nodes, from what is asked of them along its seams. A pyramid spreads
 * that: each band reaches as far from the seam as it is broad. */
#pragma once

#include "core/filters/stitch/sheet.h"

/* Up to three weighted sums, and then their weight. A seam that crosses a node weighs about 1. */
typedef struct
{
  float at[4];
} AcuityPull;

static inline gsize
acuity_count_nodes (const AcuityPatch *patch)
{
  return (gsize)patch->nodes.width * patch->nodes.height;
}

/* Among the frame's nodes, the nearest to any node, or to any cell. */
gsize acuity_node_index (const AcuitySheet *sheet, int frame, int x, int y);
gsize acuity_node_of_cell (const AcuitySheet *sheet, int frame, int x, int y);

/* One for each node, all 0, in host memory; or NULL. */
AcuityPull *acuity_membrane_new (const AcuityPatch *patch, GError **error);
/* Turns the sums into values. */
void acuity_membrane_settle (const AcuityPatch *patch, AcuityPull *sums);
