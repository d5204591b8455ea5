/* Steps that are too long for gradients. Each pass reads the flow of the last, so that threads have
 * no say in it. */
#include "core/lib/flow/grid.h"

/* Squared pixels: a gradient finds its own way from so near. */
#define NEAR 0.5F
/* Another displacement must leave at most this share of the residual, and of its own signal. */
#define BETTER T (BETTER, 0.7F)
#define CONVINCING T (CONVINCING, 0.6F)
#define FARTHEST_SIDE 12 /* In nodes. */

static const int ways[4][2] = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } };

typedef struct
{
  const AcuityNodes *grid;
  int radius;
} Pass;

typedef struct
{
  const AcuityNodes *grid;
  int x, y;
  AcuityOffset own, best;
  float to_beat; /* NaN until the node's own displacement has been tried. */
} Search;

static float
cost (const AcuityLikeness *likeness)
{
  return likeness->residual + T (EXCESS, 0.1F) * likeness->excess * likeness->excess;
}

static void
try_own (Search *search)
{
  AcuityLikeness own;

  if (!isnan (search->to_beat))
    return;
  own = acuity_nodes_compare (search->grid, search->x, search->y, search->own, NULL);
  search->to_beat = isinf (own.residual) ? 0 : BETTER * cost (&own) - search->grid->noise / 2;
}

static void
offer (Search *search, AcuityOffset by, float handicap)
{
  AcuityLikeness other;

  try_own (search);
  if (search->to_beat <= 0)
    return;
  other = acuity_nodes_compare (search->grid, search->x, search->y, by, NULL);
  if (handicap * cost (&other) < search->to_beat && other.residual < CONVINCING * other.signal)
    {
      search->to_beat = handicap * cost (&other);
      search->best = by;
    }
}

static AcuityOffset
search_node (const Pass *pass, int x, int y)
{
  const AcuityNodes *grid = pass->grid;
  const AcuityOffset own = grid->flow[y * grid->width + x];
  Search search = { grid, x, y, own, own, NAN };
  AcuityOffset tried[14] = { own };
  int count = 1;

  for (int k = 0; k < 13; k++)
    {
      const int other_x = x + ways[k % 4][0] * (1 << k / 4);
      const int other_y = y + ways[k % 4][1] * (1 << k / 4);
      gboolean is_new = k == 12 || acuity_nodes_hold (grid, other_x, other_y);

      tried[count] = is_new && k < 12 ? grid->flow[other_y * grid->width + other_x]
                                      : (AcuityOffset){ 0, 0 };
      for (int i = 0; i < count && is_new; i++)
        is_new = acuity_offsets_apart (tried[i], tried[count]) > NEAR;
      if (is_new)
        offer (&search, tried[count++], 1);
    }
  /* Along an edge all steps are as good, and the shortest wins. */
  for (int j = -pass->radius; j <= pass->radius; j++)
    for (int i = -pass->radius; i <= pass->radius; i++)
      if (i != 0 || j != 0)
        offer (&search, (AcuityOffset){ own.x + i, own.y + j },
               1 + T (HANDICAP, 0.3F) * sqrtf ((float)(i * i + j * j)));
  return search.best;
}

static void
search_rows (int start, int end, gpointer data)
{
  const Pass *pass = data;

  for (int y = start; y < end; y++)
    for (int x = 0; x < pass->grid->width; x++)
      pass->grid->spare[y * pass->grid->width + x] = search_node (pass, x, y);
}

static void
run_pass (AcuityNodes *grid, AcuityRangeFunc func, int radius)
{
  AcuityOffset *last = grid->flow;

  acuity_nodes_share_rows (grid, func, &(Pass){ grid, radius });
  grid->flow = grid->spare;
  grid->spare = last;
}

void
acuity_nodes_search (AcuityNodes *grid, int radius)
{
  run_pass (grid, search_rows, radius);
}

/* What lies behind a nearer thing in the moving picture cannot be found. The nearer thing's motion
 * puts other background there, which is more like it than that thing's second copy, or a smear. */
static AcuityOffset
choose_side (const AcuityNodes *grid, int x, int y)
{
  AcuityOffset best = grid->flow[y * grid->width + x];
  AcuityOffset sides[4];
  float least = INFINITY;
  gboolean is_torn = FALSE;
  int count = 0;

  for (int k = 0; k < 4; k++)
    for (int far = 1; far <= FARTHEST_SIDE; far++)
      {
        const int other_x = x + far * ways[k][0];
        const int other_y = y + far * ways[k][1];

        if (acuity_nodes_hold (grid, other_x, other_y)
            && !grid->nodes[other_y * grid->width + other_x].is_lost)
          {
            sides[count] = grid->flow[other_y * grid->width + other_x];
            is_torn |= acuity_offsets_apart (sides[count++], best) > 1 + T (SIDE, 0.1F) * far * far;
            break;
          }
      }
  for (int k = 0; is_torn && k < count; k++)
    {
      const AcuityLikeness side = acuity_nodes_compare (grid, x, y, sides[k], NULL);

      if (side.residual + side.excess * side.excess < least)
        {
          least = side.residual + side.excess * side.excess;
          best = sides[k];
        }
    }
  return best;
}

static void
side_rows (int start, int end, gpointer data)
{
  const AcuityNodes *grid = ((const Pass *)data)->grid;

  for (int y = start; y < end; y++)
    for (int x = 0, i = y * grid->width; x < grid->width; x++, i++)
      grid->spare[i] = grid->nodes[i].is_lost ? choose_side (grid, x, y) : grid->flow[i];
}

void
acuity_nodes_take_sides (AcuityNodes *grid)
{
  run_pass (grid, side_rows, 0);
}
