/* Steps that are too long for gradients. Each pass reads the flow of the last, so that threads have
 * no say in it. */
#include "core/lib/flow/grid.h"

/* Squared pixels: a gradient finds its own way from so near. */
#define NEAR 0.5F
/* Another displacement must leave at most this share of the residual, and of its own signal. */
#define BETTER 0.7F
#define CONVINCING 0.6F
#define FARTHEST_SIDE 12 /* In nodes. */
/* With this share of its signal left, a node looks no further than its neighbours. */
#define CONTENT 0.15F
/* In noises: what another must gain besides. */
#define MARGIN 0.1F
/* Squared, in hazes: nearer steps would only fit the blur. */
#define HAZE_STEPS 9.0F
/* For each pixel of a blind step. */
#define HANDICAP 0.3F
/* In nodes. */
#define LONGEST_GAP 1
/* Squared, in pixels for each node: a steeper slope is a tear. */
#define STEEPEST 0.1F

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
  gboolean is_content;
} Search;

static void
try_own (Search *search)
{
  AcuityLikeness own;

  if (!isnan (search->to_beat))
    return;
  own = acuity_nodes_compare (search->grid, search->x, search->y, search->own, NULL);
  search->is_content = own.residual < CONTENT * own.signal;
  search->to_beat = isinf (own.residual)
                        ? 0
                        : BETTER * acuity_likeness_cost (&own) - search->grid->noise * MARGIN;
}

static void
offer (Search *search, AcuityOffset by, float handicap)
{
  AcuityLikeness other;

  try_own (search);
  if (search->to_beat <= 0
      || acuity_offsets_apart (by, search->own)
             < HAZE_STEPS
                   * powf (search->grid->nodes[search->y * search->grid->width + search->x].haze,
                           2))
    return;
  other = acuity_nodes_compare (search->grid, search->x, search->y, by, NULL);
  if (handicap * acuity_likeness_cost (&other) < search->to_beat
      && other.residual < CONVINCING * other.signal)
    {
      search->to_beat = handicap * acuity_likeness_cost (&other);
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

      tried[count]
          = is_new && k < 12 ? grid->flow[other_y * grid->width + other_x] : (AcuityOffset){ 0, 0 };
      for (int i = 0; i < count && is_new; i++)
        is_new = acuity_offsets_apart (tried[i], tried[count]) > NEAR;
      if (is_new)
        offer (&search, tried[count++], 1);
    }
  if (pass->radius > 0)
    try_own (&search);
  if (search.is_content)
    return search.best;
  /* Along an edge all steps are as good, and the shortest wins. */
  for (int j = -pass->radius; j <= pass->radius; j++)
    for (int i = -pass->radius; i <= pass->radius; i++)
      if (i != 0 || j != 0)
        offer (&search, (AcuityOffset){ own.x + i, own.y + j },
               1 + HANDICAP * sqrtf ((float)(i * i + j * j)));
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
  acuity_nodes_share_rows (grid, func, &(Pass){ grid, radius });
  acuity_nodes_take_spare (grid);
}

/* Each node hands its displacement on to the next of its line, so that a good one goes far
 * (Barnes and others, 2009). A step of its own lets it follow a slope, and it crosses short gaps.
 */
static void
hand_on (const AcuityNodes *grid, int x, int y, const int way[2])
{
  AcuityOffset last = grid->flow[y * grid->width + x];
  int refusals = 0;

  for (; acuity_nodes_hold (grid, x, y); x += way[0], y += way[1])
    {
      AcuityOffset *own = &grid->flow[y * grid->width + x];
      Search search = { grid, x, y, *own, *own, NAN };

      if (acuity_offsets_apart (last, *own) > NEAR)
        offer (&search, last, 1);
      if (acuity_offsets_apart (search.best, *own) > 0)
        *own = acuity_nodes_step (grid, x, y, search.best);
      else if (acuity_offsets_apart (last, *own) > NEAR && ++refusals <= LONGEST_GAP)
        continue;
      refusals = 0;
      last = *own;
    }
}

static void
hand_along_rows (int start, int end, gpointer data)
{
  const AcuityNodes *grid = data;

  for (int y = start; y < end; y++)
    {
      hand_on (grid, 0, y, ways[0]);
      hand_on (grid, grid->width - 1, y, ways[1]);
    }
}

static void
hand_along_columns (int start, int end, gpointer data)
{
  const AcuityNodes *grid = data;

  for (int x = start; x < end; x++)
    {
      hand_on (grid, x, 0, ways[2]);
      hand_on (grid, x, grid->height - 1, ways[3]);
    }
}

void
acuity_nodes_search (AcuityNodes *grid, int radius)
{
  const int threads = MIN (grid->threads, grid->width * grid->height / 1024);

  run_pass (grid, search_rows, radius);
  acuity_parallel (threads, grid->height, hand_along_rows, grid);
  acuity_parallel (threads, grid->width, hand_along_columns, grid);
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
            is_torn |= acuity_offsets_apart (sides[count++], best) > 1 + STEEPEST * far * far;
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
