#include "core/filters/keypoints/cells.h"

void
acuity_sift_cells_init (AcuitySiftCells *cells, const AcuityKeypoints *keypoints, int width,
                        int height, float scales, float pixels)
{
  const int size = ACUITY_SIFT_CELL_SIZE;

  *cells = (AcuitySiftCells){ { 0, 0, width, height },
                              acuity_divide_up (width, size),
                              acuity_divide_up (height, size) };
  cells->points = g_new0 (GArray *, (gsize)cells->columns * cells->rows);
  for (int i = 0; i < keypoints->count; i++)
    {
      const AcuityKeypoint *point = &keypoints->points[i];
      AcuityRect square
          = acuity_keypoint_square (point, scales * point->scale + pixels, cells->bounds);

      if (square.width == 0 || square.height == 0)
        continue;
      for (int row = square.y / size; row * size < square.y + square.height; row++)
        for (int column = square.x / size; column * size < square.x + square.width; column++)
          {
            GArray **list = &cells->points[row * cells->columns + column];

            if (!*list)
              *list = g_array_new (FALSE, FALSE, sizeof i);
            g_array_append_val (*list, i);
          }
    }
}

void
acuity_sift_cells_clear (AcuitySiftCells *cells)
{
  for (int i = 0; i < cells->columns * cells->rows; i++)
    g_clear_pointer (&cells->points[i], g_array_unref);
  g_free ((gpointer)cells->points);
}
