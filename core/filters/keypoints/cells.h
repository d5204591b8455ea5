/* Which points reach into each cell of a grid, for work that goes cell by cell. */
#pragma once

#include "core/lib/sift/keypoints.h"

#define ACUITY_SIFT_CELL_SIZE 256

typedef struct
{
  AcuityRect bounds;
  int columns;
  gsize *starts; /* For each cell, row by row, where its points begin; and then their end. */
  int *points;   /* Their indices, rising within a cell. */
  GArray *used;  /* AcuityRect: the cells that have any. */
} AcuitySiftCells;

/* A point reaches `scales` times its scale plus `pixels`, both across and down. `cells` must be
 * zeroed. */
gboolean acuity_sift_cells_init (AcuitySiftCells *cells, const AcuityKeypoints *keypoints,
                                 int width, int height, float scales, float pixels, GError **error);
void acuity_sift_cells_clear (AcuitySiftCells *cells);

/* The points of the cell that `tile` lies in. */
static inline const int *
acuity_sift_cell_points (const AcuitySiftCells *cells, AcuityRect tile, gsize *count)
{
  const gsize *start = cells->starts + (gsize)(tile.y / ACUITY_SIFT_CELL_SIZE) * cells->columns
                       + tile.x / ACUITY_SIFT_CELL_SIZE;

  *count = start[1] - start[0];
  return cells->points + start[0];
}

/* The pixels of `bounds` within `reach` of a point, across and down. */
static inline AcuityRect
acuity_keypoint_square (const AcuityKeypoint *point, float reach, AcuityRect bounds)
{
  int left = (int)floorf (point->x - reach);
  int top = (int)floorf (point->y - reach);

  return acuity_rect_intersect ((AcuityRect){ left, top, (int)floorf (point->x + reach) + 1 - left,
                                              (int)floorf (point->y + reach) + 1 - top },
                                bounds);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuitySiftCells, acuity_sift_cells_clear)
