#include "core/filters/keypoints/cells.h"

#include "core/memory.h"

#define SIZE ACUITY_SIFT_CELL_SIZE

/* Counts each cell's points; or once there is room, stores them, from the cell's end backwards. */
static void
deal (AcuitySiftCells *cells, const AcuityKeypoints *keypoints, float scales, float pixels)
{
  for (int i = keypoints->count; i-- > 0;)
    {
      const AcuityKeypoint *point = &keypoints->points[i];
      AcuityRect square
          = acuity_keypoint_square (point, scales * point->scale + pixels, cells->bounds);

      if (square.width == 0 || square.height == 0)
        continue;
      for (int row = square.y / SIZE; row * SIZE < square.y + square.height; row++)
        for (int column = square.x / SIZE; column * SIZE < square.x + square.width; column++)
          if (cells->points)
            cells->points[--cells->starts[row * cells->columns + column]] = i;
          else
            cells->starts[row * cells->columns + column]++;
    }
}

gboolean
acuity_sift_cells_init (AcuitySiftCells *cells, const AcuityKeypoints *keypoints, int width,
                        int height, float scales, float pixels, GError **error)
{
  const int columns = acuity_divide_up (width, SIZE);
  const int count = columns * acuity_divide_up (height, SIZE);

  *cells = (AcuitySiftCells){ { 0, 0, width, height },
                              columns,
                              acuity_host_allocate_zeros ((count + 1) * sizeof (gsize), error),
                              .used = g_array_new (FALSE, FALSE, sizeof (AcuityRect)) };
  if (!cells->starts)
    return FALSE;
  deal (cells, keypoints, scales, pixels);
  for (int cell = 0; cell < count; cell++)
    {
      AcuityRect rect = acuity_rect_intersect (
          (AcuityRect){ cell % columns * SIZE, cell / columns * SIZE, SIZE, SIZE }, cells->bounds);

      if (cells->starts[cell] > cells->starts[count])
        g_array_append_val (cells->used, rect);
      cells->starts[count] = cells->starts[cell];
      if (cell + 1 < count)
        cells->starts[cell + 1] += cells->starts[cell];
    }
  cells->points = acuity_host_allocate (cells->starts[count] * sizeof (int), error);
  if (cells->points)
    deal (cells, keypoints, scales, pixels);
  return cells->points != NULL;
}

void
acuity_sift_cells_clear (AcuitySiftCells *cells)
{
  acuity_host_release (cells->starts);
  acuity_host_release (cells->points);
  g_clear_pointer (&cells->used, g_array_unref);
}
