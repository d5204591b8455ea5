/* Reweighted least squares, by over-relaxation on a chequerboard. Coarse sizes, whose nodes span
 * more of the scene, are tied more loosely. A tie between two nodes weakens as they move apart, and
 * where the picture has an edge between them. */
#include "core/lib/flow/grid.h"

#define ROUNDS 2
#define SWEEPS 7
#define RELAXATION 1.5F
/* In pixels: how far neighbours on one surface move apart, and from where on they are on two. */
#define STRAIN 0.5F
#define TEAR 2.0F
#define EDGE 0.05F /* As a share of the contrast. */
/* Below this, a tie is a plain spring. */
#define KNEE 0.1F
/* What is left of a tie across the strongest edge. */
#define ACROSS_EDGE 0.2F

typedef struct
{
  const AcuityNodes *grid;
  int colour;
} Sweep;

static float
tie (const AcuityNodes *grid, int i, int k)
{
  const float apart = acuity_offsets_apart (grid->flow[i], grid->flow[k]);
  const float step = grid->nodes[i].likeness.level - grid->nodes[k].likeness.level;
  const float edge = ACROSS_EDGE + (1 - ACROSS_EDGE) / (1 + step * step / (EDGE * grid->contrast));

  return edge
         / (STRAIN * (1 + grid->level) * sqrtf (KNEE * KNEE + apart) * (1 + apart / (TEAR * TEAR)));
}

static void
tie_rows (int start, int end, gpointer data)
{
  const AcuityNodes *grid = ((const Sweep *)data)->grid;

  for (int y = start; y < end; y++)
    for (int x = 0, i = y * grid->width; x < grid->width; x++, i++)
      {
        grid->nodes[i].ties[0] = x + 1 < grid->width ? tie (grid, i, i + 1) : 0;
        grid->nodes[i].ties[1] = y + 1 < grid->height ? tie (grid, i, i + grid->width) : 0;
      }
}

static void
relax (const AcuityNodes *grid, int x, int y)
{
  const int i = y * grid->width + x;
  const AcuityNode *node = &grid->nodes[i];
  const int others[4]
      = { x > 0 ? i - 1 : i, y > 0 ? i - grid->width : i, x + 1 < grid->width ? i + 1 : i,
          y + 1 < grid->height ? i + grid->width : i };
  const float ties[4] = { x > 0 ? node[-1].ties[0] : 0, y > 0 ? node[-grid->width].ties[1] : 0,
                          node->ties[0], node->ties[1] };
  const AcuityCertainty sure = node->certainty;
  AcuityOffset *own = &grid->flow[i];
  AcuityOffset pull = { node->aim.x - sure.xx * own->x - sure.xy * own->y,
                        node->aim.y - sure.xy * own->x - sure.yy * own->y };
  float total = 0.1F;
  float scale;

  for (int k = 0; k < 4; k++)
    {
      total += ties[k];
      pull.x += ties[k] * (grid->flow[others[k]].x - own->x);
      pull.y += ties[k] * (grid->flow[others[k]].y - own->y);
    }
  scale = RELAXATION / ((sure.xx + total) * (sure.yy + total) - sure.xy * sure.xy);
  own->x += scale * ((sure.yy + total) * pull.x - sure.xy * pull.y);
  own->y += scale * ((sure.xx + total) * pull.y - sure.xy * pull.x);
}

static void
relax_rows (int start, int end, gpointer data)
{
  const Sweep *sweep = data;

  for (int y = start; y < end; y++)
    for (int x = (y + sweep->colour) % 2; x < sweep->grid->width; x += 2)
      relax (sweep->grid, x, y);
}

void
acuity_nodes_smooth (AcuityNodes *grid)
{
  const int threads = MIN (grid->threads, grid->width * grid->height / 10000);

  for (int round = 0; round < ROUNDS; round++)
    {
      acuity_parallel (threads, grid->height, tie_rows, &(Sweep){ grid });
      for (int half = 0; half < 2 * SWEEPS; half++)
        acuity_parallel (threads, grid->height, relax_rows, &(Sweep){ grid, half % 2 });
    }
}
