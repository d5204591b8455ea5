/* What a layer's alpha hides. */
#pragma once

#include "core/tiler.h"

/* Counts the pixels that show in each cell of a grid, row by row, of a layer that has alpha. The
 * counts must be zeroed, and a cell has at most 255 pixels a side. */
gboolean acuity_photo_count_visible (const AcuityPlaced *layer, int side, guint16 *counts,
                                     const AcuityJob *job, GError **error);

/* Gives the tile's wholly transparent pixels the bytes that they have in its first piece. */
void acuity_photo_keep_hidden (const AcuityTile *tile, const AcuityFormat *format);
