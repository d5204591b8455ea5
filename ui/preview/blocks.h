/* A picture for the screen, in square blocks. Each has its pixels at full size, which is level 0,
 * and at every half size from there. When memory runs short, the levels that are not on view go. */
#pragma once

#include "core/rect.h"

#include <babl/babl.h>

#define ACUITY_BLOCK_LEVELS 6 /* The last, at which a block is one pixel. */
#define ACUITY_BLOCK_SIDE (1 << ACUITY_BLOCK_LEVELS)
#define ACUITY_SCREEN_FORMAT "R'G'B'A u8"

/* What a window needs of a picture. */
typedef struct
{
  AcuityRect rect; /* At full size. */
  int level;
} AcuitySight;

/* The coarsest that has a pixel for each of the screen's. */
int acuity_level_for_zoom (double zoom);
/* The pixels of a level that a rectangle touches. Those of the last level are the blocks. */
AcuityRect acuity_rect_at_level (AcuityRect rect, int level);

/* ---- One block, on any thread ---- */

typedef struct AcuityBlock AcuityBlock;

/* From pixels of `level`, in the screen's format. The picture fills this width and height of the
 * block, at full size. Free it with acuity_host_release(). */
AcuityBlock *acuity_block_new (const guint8 *pixels, gsize stride, int level, int width, int height,
                               GError **error);

/* ---- All of a picture's, for the main loop ---- */

typedef struct AcuityBlocks AcuityBlocks;

/* They take more than `most_bytes` only where the sight alone needs that. */
AcuityBlocks *acuity_blocks_new (int width, int height, gsize most_bytes);
void acuity_blocks_free (AcuityBlocks *blocks);

/* Takes the blocks of `rect`, row by row, and leaves NULL. Rough ones are outdated at once. */
void acuity_blocks_take (AcuityBlocks *blocks, AcuityRect rect, AcuityBlock **taken,
                         AcuitySight sight);
/* They still show, but are missing. */
void acuity_blocks_outdate (AcuityBlocks *blocks);
void acuity_blocks_empty (AcuityBlocks *blocks);

/* The share of a sight's blocks that are missing: absent, outdated or too coarse. */
double acuity_blocks_missing (const AcuityBlocks *blocks, AcuitySight sight);
/* A rectangle of missing blocks near the sight's middle, no longer than `side`; or an empty one. */
AcuityRect acuity_blocks_next (const AcuityBlocks *blocks, AcuitySight sight, int side);

/* Fills cairo's ARGB32 pixels with acuity_rect_at_level() of the sight. `under`, which may be NULL,
 * stands in for absent blocks. */
void acuity_blocks_copy (const AcuityBlocks *blocks, const AcuityBlocks *under, AcuitySight sight,
                         guint32 *pixels, gsize pixels_a_row);
