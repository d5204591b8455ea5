/* An edge that goes out of focus seems to move, and the two sides of a thing in opposite ways. So
 * between frames of a focus series the flow has narrow bands that follow only the blur. A median
 * drops those, and keeps slopes and whatever moves as a large piece. */
#include "core/lib/flow/grid.h"

#include "core/median.h"

/* To each side of a node. The median's reach so many times goes into the grid's longer side. */
#define TAPS 6
#define REACHES 10

/* In pixels of haze: each picture is the sharper one by this much on average, or it varies so. */
#define BOTH_WAYS 0.12F
#define VARIED 1.0F

typedef struct
{
  const AcuityNodes *grid;
  int axis;
  gboolean is_median;
} Pass;

float
acuity_nodes_haze_deviation (const AcuityNodes *grid)
{
  const int count = grid->width * grid->height;
  double mean = 0;
  double square = 0;

  for (const AcuityNode *node = grid->nodes; node < grid->nodes + count; node++)
    {
      mean += node->haze;
      square += node->haze * node->haze;
    }
  return (float)sqrt (fmax (square - mean * mean / count, 0) / count);
}

gboolean
acuity_nodes_are_refocused (const AcuityNodes *grid)
{
  const int count = grid->width * grid->height;
  double sums[2] = { 0, 0 };

  for (const AcuityNode *node = grid->nodes; node < grid->nodes + count; node++)
    sums[node->haze > 0] += fabsf (node->haze);
  return MIN (sums[0], sums[1]) > BOTH_WAYS * count || acuity_nodes_haze_deviation (grid) > VARIED;
}

static AcuityOffset
calm_node (const Pass *pass, int x, int y)
{
  const AcuityNodes *grid = pass->grid;
  const int reach = pass->is_median ? MAX (grid->width, grid->height) / REACHES : 1;
  double values[2][2 * TAPS + 1];
  AcuityOffset sum = { 0, 0 };
  int count = 0;

  for (int tap = -TAPS; tap <= TAPS; tap++)
    {
      const int other_x = x + (pass->axis ? 0 : (int)lrintf ((float)(tap * reach) / TAPS));
      const int other_y = y + (pass->axis ? (int)lrintf ((float)(tap * reach) / TAPS) : 0);

      if (!acuity_nodes_hold (grid, other_x, other_y))
        continue;
      sum.x += (float)(values[0][count] = grid->flow[other_y * grid->width + other_x].x);
      sum.y += (float)(values[1][count++] = grid->flow[other_y * grid->width + other_x].y);
    }
  if (!pass->is_median)
    return (AcuityOffset){ sum.x / count, sum.y / count };
  return (AcuityOffset){ (float)acuity_median (values[0], count),
                         (float)acuity_median (values[1], count) };
}

static void
calm_rows (int start, int end, gpointer data)
{
  const Pass *pass = data;

  for (int y = start; y < end; y++)
    for (int x = 0; x < pass->grid->width; x++)
      pass->grid->spare[y * pass->grid->width + x] = calm_node (pass, x, y);
}

void
acuity_nodes_calm (AcuityNodes *grid)
{
  for (int round = 0; round < 4; round++)
    {
      acuity_nodes_share_rows (grid, calm_rows, &(Pass){ grid, round % 2, round < 2 });
      acuity_nodes_take_spare (grid);
    }
  grid->is_calm = TRUE;
}
