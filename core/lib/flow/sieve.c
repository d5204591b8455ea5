/* A patch may well find something that looks like it, where its own is gone. Such nodes take what
 * belongs to others, or form small islands. So does a subject that has moved far for its size: it
 * is left where it is, in one piece. */
#include "core/lib/flow/grid.h"

#include "core/memory.h"

/* In squared pixels: neighbours on one surface, and two claims that cannot both be right. */
#define JOINED 2.0F
#define RIVALS 16.0F
/* An island may lie this share of its side from the flow around it. */
#define MOST_DRIFT 0.25F
/* With this share of the nodes, it is no island. */
#define MAINLAND 0.1F
/* As a factor of the residuals. */
#define STRONGER_CLAIM 1.3F

static void
lose (AcuityNode *node)
{
  *node = (AcuityNode){ node->likeness, .haze = node->haze, .old_haze = node->old_haze,
                        .was_lost = TRUE, .is_lost = TRUE };
}

/* ---- Filling ---- */

typedef struct
{
  AcuityOffset *flow;
  float *weights; /* From 0, for what is unknown, to 1. */
  int width, height;
} Sheet;

/* Gortler and others' pull and push, 1996. The memory of each sheet follows the last one's. */
static void
fill (Sheet sheet)
{
  Sheet sheets[32] = { sheet };
  int top = 0;

  for (; sheets[top].width * sheets[top].height > 1; top++)
    {
      const Sheet fine = sheets[top];
      const int count = fine.width * fine.height;
      const Sheet half = sheets[top + 1] = (Sheet){ fine.flow + count, fine.weights + count,
                                                    (fine.width + 1) / 2, (fine.height + 1) / 2 };

      for (int i = 0; i < half.width * half.height; i++)
        {
          const int left = i % half.width * 2;
          const int first = i / half.width * 2;
          AcuityOffset sum = { 0, 0 };
          float weight = 1e-9F;

          for (int y = first; y < MIN (first + 2, fine.height); y++)
            for (int k = y * fine.width + left; k < y * fine.width + MIN (left + 2, fine.width);
                 k++)
              {
                sum.x += fine.weights[k] * fine.flow[k].x;
                sum.y += fine.weights[k] * fine.flow[k].y;
                weight += fine.weights[k];
              }
          half.flow[i] = (AcuityOffset){ sum.x / weight, sum.y / weight };
          half.weights[i] = MIN (weight / 2, 1);
        }
    }
  for (; top > 0; top--)
    {
      const Sheet fine = sheets[top - 1];
      const Sheet half = sheets[top];

      for (int y = 0, i = 0; y < fine.height; y++)
        for (int x = 0; x < fine.width; x++, i++)
          if (fine.weights[i] < 1)
            {
              const AcuityOffset wide = acuity_offsets_between (half.flow, half.width, half.height,
                                                                x / 2.0F - 0.25F, y / 2.0F - 0.25F);

              fine.flow[i].x = wide.x + fine.weights[i] * (fine.flow[i].x - wide.x);
              fine.flow[i].y = wide.y + fine.weights[i] * (fine.flow[i].y - wide.y);
            }
    }
}

/* ---- Claims ---- */

/* The node nearest to where this one leads, or -1. */
static int
target (const AcuityNodes *grid, int i)
{
  const int x = i % grid->width + (int)floorf (grid->flow[i].x / ACUITY_FLOW_STRIDE + 0.5F);
  const int y = i / grid->width + (int)floorf (grid->flow[i].y / ACUITY_FLOW_STRIDE + 0.5F);

  return !grid->nodes[i].is_lost && acuity_nodes_hold (grid, x, y) ? y * grid->width + x : -1;
}

static float
doubt (const AcuityNodes *grid, int i)
{
  return acuity_likeness_cost (&grid->nodes[i].likeness) + grid->noise;
}

static void
settle_claims (const AcuityNodes *grid)
{
  const int count = grid->width * grid->height;
  int *owners = grid->labels;
  int *targets = grid->labels + count;

  memset (owners, -1, count * sizeof *owners);
  for (int i = 0; i < count; i++)
    {
      const int to = targets[i] = target (grid, i);

      if (to >= 0 && (owners[to] < 0 || doubt (grid, i) < doubt (grid, owners[to])))
        owners[to] = i;
    }
  for (int i = 0; i < count; i++)
    if (targets[i] >= 0
        && acuity_offsets_apart (grid->flow[i], grid->flow[owners[targets[i]]]) > RIVALS
        && doubt (grid, i) > STRONGER_CLAIM * doubt (grid, owners[targets[i]]))
      lose (&grid->nodes[i]);
}

/* ---- Islands ---- */

/* Lists the nodes that are not lost in the second half of the labels, one surface after another.
 * The first half has the size of each one's surface. Returns their number. */
static int
find_surfaces (const AcuityNodes *grid)
{
  const int count = grid->width * grid->height;
  int *sizes = grid->labels;
  int *list = grid->labels + count;
  int end = 0;

  memset (sizes, 0, count * sizeof *sizes);
  for (int seed = 0; seed < count; seed++)
    {
      const int start = end;

      if (sizes[seed] || grid->nodes[seed].is_lost)
        continue;
      sizes[list[end++] = seed] = 1;
      for (int next = start; next < end; next++)
        {
          const int i = list[next];
          const int x = i % grid->width;
          const int others[4] = { x > 0 ? i - 1 : -1, x + 1 < grid->width ? i + 1 : -1,
                                  i - grid->width, i + grid->width };

          for (const int *k = others; k < others + 4; k++)
            if (*k >= 0 && *k < count && !sizes[*k] && !grid->nodes[*k].is_lost
                && acuity_offsets_apart (grid->flow[i], grid->flow[*k]) < JOINED)
              sizes[list[end++] = *k] = 1;
        }
      for (int next = start; next < end; next++)
        sizes[list[next]] = end - start;
    }
  return end;
}

/* From the flow of the nodes whose surfaces have this size at least. */
static void
fill_from (const AcuityNodes *grid, Sheet sheet, int least)
{
  for (int i = 0; i < grid->width * grid->height; i++)
    {
      sheet.flow[i] = grid->flow[i];
      sheet.weights[i] = !grid->nodes[i].is_lost && grid->labels[i] >= least;
    }
  fill (sheet);
}

/* A piece of what was followed at the coarser size is not left behind. */
static float
find_drift (const AcuityNodes *grid, int i, AcuityOffset around)
{
  const AcuityNode *node = &grid->nodes[i];

  return sqrtf (
      MIN (acuity_offsets_apart (grid->flow[i], around),
           node->was_lost ? INFINITY : acuity_offsets_apart (grid->flow[i], node->old_flow)));
}

/* Larger islands are judged first, and those that stay are the ground for smaller ones. */
static void
sink_islands (const AcuityNodes *grid, Sheet around)
{
  const int count = grid->width * grid->height;
  const int listed = find_surfaces (grid);
  const int *sizes = grid->labels;
  const int *list = grid->labels + count;

  for (int most = (int)(MAINLAND * count) + 1, least; most > 1; most = least)
    {
      least = most > 200 ? 50 : 1;
      fill_from (grid, around, most);
      for (const int *first = list; first < list + listed; first += sizes[*first])
        {
          const int size = sizes[*first];
          const float side = ACUITY_FLOW_STRIDE * sqrtf ((float)size);
          float drift = 0;

          if (size >= most || size < least)
            continue;
          for (const int *i = first; i < first + size; i++)
            drift += find_drift (grid, *i, around.flow[*i]) / size;
          for (const int *i = first; drift > MOST_DRIFT * side && i < first + size; i++)
            lose (&grid->nodes[*i]);
        }
    }
}

gboolean
acuity_nodes_sieve (AcuityNodes *grid, GError **error)
{
  const gsize count = (gsize)grid->width * grid->height;
  const gsize room = 2 * count + 64;
  acuity_autorelease AcuityOffset *memory
      = acuity_host_allocate (room * (sizeof *memory + sizeof (float)), error);
  Sheet sheet = { memory, NULL, grid->width, grid->height };

  if (!memory)
    return FALSE;
  sheet.weights = (float *)(memory + room);
  settle_claims (grid);
  sink_islands (grid, sheet);
  fill_from (grid, sheet, 1);
  memcpy (grid->flow, sheet.flow, count * sizeof *grid->flow);
  return TRUE;
}
