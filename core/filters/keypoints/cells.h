/* Which points reach into each cell of a grid, for work that goes cell by cell. */
#pragma once

#include "core/lib/sift/keypoints.h"

#define ACUITY_SIFT_CELL_SIZE 256

typedef struct
{
  AcuityRect bounds;
  int columns, rows;
  GArray **points; /* For each cell, row by row: the points' indices, rising, or NULL for none. */
} AcuitySiftCells;

/* A point reaches `scales` times its scale plus `pixels`, both across and down. */
void acuity_sift_cells_init (AcuitySiftCells *cells, const AcuityKeypoints *keypoints, int width,
                             int height, float scales, float pixels);
void acuity_sift_cells_clear (AcuitySiftCells *cells);

static inline AcuityRect
acuity_sift_cell_rect (const AcuitySiftCells *cells, int cell)
{
  const int size = ACUITY_SIFT_CELL_SIZE;

  return acuity_rect_intersect (
      (AcuityRect){ cell % cells->columns * size, cell / cells->columns * size, size, size },
      cells->bounds);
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
