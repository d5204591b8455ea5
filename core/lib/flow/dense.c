/* From nodes to pixels. Where the nodes around differ, each pixel takes the displacement that best
 * fits the pixels near it of its own tone, so that the flow's edges are the picture's. */
#include "core/lib/flow/grid.h"

#define BLOCK 6
#define RIM 3
#define WIDE (BLOCK + 2 * RIM)
#define MOST_CHOICES 6
/* In squared pixels of the grid's: choices are this far apart. */
#define DISTINCT 0.5F
/* Squared, in pixels for each node: what changes no faster is one surface. */
#define SLOPE 0.3F
/* A node's displacement must leave at most this share of the interpolated one's error. */
#define BETTER 0.7F
/* Squared, as a share of the contrast. */
#define SAME_TONE 0.02F
/* Of the nine pixels in the middle of a window. */
#define CORE_WEIGHT 4.0F
/* In deviations of the noise: what it must gain besides. */
#define MARGIN 0.2F

typedef float Square[WIDE][ACUITY_PLANE_MARGIN];

typedef struct
{
  const AcuityNodes *grid;
  const AcuityPlane *pictures;
  float scale; /* From the grid's pixels to these. */
  AcuityOffset *offsets;
} Dense;

typedef struct
{
  int count;
  AcuityOffset by[MOST_CHOICES];
  float excess[MOST_CHOICES];
  Square errors[MOST_CHOICES];
} Choices;

static float
to_nodes (const Dense *dense, float pixel)
{
  return pixel / (dense->scale * ACUITY_FLOW_STRIDE) - 0.5F;
}

/* From the nodes around a block's centre, the nearest first. */
static void
list_choices (const Dense *dense, int left, int top, Choices *choices)
{
  const AcuityNodes *grid = dense->grid;
  const int x = MIN ((int)(to_nodes (dense, left + BLOCK / 2.0F) + 0.5F), grid->width - 1);
  const int y = MIN ((int)(to_nodes (dense, top + BLOCK / 2.0F) + 0.5F), grid->height - 1);
  static const int steps[] = { 0, -1, 1, -2, 2 };

  choices->count = 0;
  for (int k = 0; k < (grid->is_calm ? 1 : 25) && choices->count < MOST_CHOICES; k++)
    {
      const int across = steps[k % 5], down = steps[k / 5];
      const int other_x = x + across;
      const int other_y = y + down;
      const int other = other_y * grid->width + other_x;
      const float slope = SLOPE * (float)(across * across + down * down);
      gboolean is_new
          = acuity_nodes_hold (grid, other_x, other_y) && (k == 0 || !grid->nodes[other].is_lost);

      for (int i = 0; i < choices->count && is_new; i++)
        is_new = acuity_offsets_apart (choices->by[i], grid->flow[other]) > MAX (DISTINCT, slope);
      if (!is_new)
        continue;
      choices->excess[choices->count]
          = grid->nodes[other].is_lost ? 0 : grid->nodes[other].likeness.excess;
      choices->by[choices->count++] = grid->flow[other];
    }
}

static void
find_errors (const Dense *dense, int left, int top, Choices *choices)
{
  const float worst = sqrtf (dense->grid->contrast);

  for (int k = 0; k < choices->count; k++)
    {
      choices->by[k]
          = (AcuityOffset){ choices->by[k].x * dense->scale, choices->by[k].y * dense->scale };
      acuity_plane_cut (&dense->pictures[1], left - RIM, top - RIM, choices->by[k], WIDE,
                        choices->errors[k]);
      for (int y = 0; y < WIDE; y++)
        {
          const float *fixed = acuity_plane_row (dense->pictures, top - RIM + y) + (left - RIM);

          for (int x = 0; x < WIDE; x++)
            {
              float error = fabsf (choices->errors[k][y][x] - choices->excess[k] - fixed[x]);

              choices->errors[k][y][x] = error < worst ? error : worst;
            }
        }
    }
}

/* `own` is the interpolated displacement, which stands for any choice that it is near to. */
static AcuityOffset
choose (const Dense *dense, const Choices *choices, int x, int y, AcuityOffset own)
{
  const float tone = acuity_plane_row (dense->pictures, y)[x];
  const float tolerance = SAME_TONE * dense->grid->contrast + dense->grid->noise;
  float weights[2 * RIM + 1][2 * RIM + 1];
  float total = 0;
  float least = INFINITY;
  float least_apart = INFINITY;
  int nearest = 0;
  int best = 0;

  for (int j = 0; j <= 2 * RIM; j++)
    for (int i = 0; i <= 2 * RIM; i++)
      {
        const float step = acuity_plane_row (dense->pictures, y - RIM + j)[x - RIM + i] - tone;

        total += weights[j][i] = isnan (step)
                                     ? 0
                                     : (ABS (i - RIM) < 2 && ABS (j - RIM) < 2 ? CORE_WEIGHT : 1)
                                           * tolerance / (tolerance + step * step);
      }
  for (int k = 0; k < choices->count; k++)
    if (acuity_offsets_apart (choices->by[k], own) < least_apart)
      least_apart = acuity_offsets_apart (choices->by[best = nearest = k], own);
  for (int k = 0; k < choices->count; k++)
    {
      float error = 0;

      for (int j = 0; j <= 2 * RIM; j++)
        for (int i = 0; i <= 2 * RIM; i++)
          error += weights[j][i] * choices->errors[k][y % BLOCK + j][x % BLOCK + i];
      if (k == nearest)
        error = BETTER * error - total * sqrtf (dense->grid->noise) * MARGIN;
      if (error < least)
        {
          least = error;
          best = k;
        }
    }
  return acuity_offsets_apart (choices->by[best], own) < DISTINCT * dense->scale * dense->scale
             ? own
             : choices->by[best];
}

static void
densify_block (const Dense *dense, int left, int top)
{
  const AcuityNodes *grid = dense->grid;
  const AcuityPlane *fixed = dense->pictures;
  Choices choices;

  list_choices (dense, left, top, &choices);
  if (choices.count > 1)
    find_errors (dense, left, top, &choices);
  for (int y = top; y < MIN (top + BLOCK, fixed->height); y++)
    for (int x = left; x < MIN (left + BLOCK, fixed->width); x++)
      {
        AcuityOffset own
            = acuity_offsets_between (grid->flow, grid->width, grid->height,
                                      to_nodes (dense, x + 0.5F), to_nodes (dense, y + 0.5F));

        own = (AcuityOffset){ own.x * dense->scale, own.y * dense->scale };
        dense->offsets[(gsize)y * fixed->width + x]
            = choices.count > 1 ? choose (dense, &choices, x, y, own) : own;
      }
}

static void
densify_rows (int start, int end, gpointer data)
{
  const Dense *dense = data;

  for (int row = start; row < end; row++)
    for (int left = 0; left < dense->pictures->width; left += BLOCK)
      densify_block (dense, left, row * BLOCK);
}

void
acuity_nodes_densify (const AcuityNodes *grid, const AcuityPlane pictures[2], int halvings,
                      AcuityOffset *offsets)
{
  acuity_parallel (grid->threads, acuity_divide_up (pictures->height, BLOCK), densify_rows,
                   &(Dense){ grid, pictures, 1.0F / (1 << halvings), offsets });
}
