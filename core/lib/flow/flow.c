/* From coarse to fine, with patches on a grid, as in Kroeger and others' dense inverse search
 * (2016). Here each patch also says how sure it is, and in which direction. */
#include "core/lib/flow/flow.h"

#include "core/error.h"
#include "core/lib/flow/grid.h"
#include "core/memory.h"

#define MOST_LEVELS 16
#define SHORTEST_SIDE 40
#define SEARCH_RADIUS 2
#define LONGEST_RADIUS 8
#define MOST_NODES_TO_SEARCH 8000

/* The flow is clearly better if, at some size, so many of the patches that are found would have
 * had this much more residual without it. */
#define CLEAR_SHARE 0.005
#define CLEAR_SHARE_OF_CALM 0.03
#define CLEAR_PATCHES 6
#define CLEAR_FACTOR 2.0F
#define LEAST_SHIFT 0.15F /* In pixels. */
#define MOST_JUDGED 4000
/* At coarser sizes, which do not see the haze yet. */
#define LEAST_COARSE_SHIFT 0.3F
/* In deviations of the haze. */
#define HAZE_SHIFT 4.0F
/* In pixels: with more, stripes that are out of focus fit a period off. */
#define MOST_HAZE 1.5F
#define BROAD 8 /* A radius, in nodes. */

typedef struct
{
  AcuityPlane levels[MOST_LEVELS][2]; /* The first are the caller's. */
  int count;
} Pyramid;

static void
pyramid_clear (Pyramid *pyramid)
{
  for (int level = 1; level < MOST_LEVELS; level++)
    for (int side = 0; side < 2; side++)
      acuity_plane_clear (&pyramid->levels[level][side]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pyramid, pyramid_clear)

static gboolean
is_small_enough (const AcuityPlane *plane, const AcuityFlowSettings *settings)
{
  return (gint64)plane->width * plane->height <= settings->most_nodes;
}

static gboolean
build (Pyramid *pyramid, const AcuityFlowSettings *settings, int threads, GError **error)
{
  for (; pyramid->count < MOST_LEVELS; pyramid->count++)
    {
      const AcuityPlane *last = pyramid->levels[pyramid->count - 1];

      if (MIN (last->width, last->height) < 2 * SHORTEST_SIDE && is_small_enough (last, settings))
        break;
      for (int side = 0; side < 2; side++)
        {
          pyramid->levels[pyramid->count][side] = acuity_plane_halve (&last[side], threads, error);
          if (!pyramid->levels[pyramid->count][side].memory)
            return FALSE;
        }
    }
  return TRUE;
}

/* The fewer the nodes, the further each can afford to look. */
static int
choose_radius (int nodes)
{
  int radius = 0;

  for (int most = MOST_NODES_TO_SEARCH; nodes <= most && radius < LONGEST_RADIUS; most /= 4)
    radius = MAX (2 * radius, SEARCH_RADIUS);
  return radius;
}

static gboolean
solve (AcuityNodes *grid, GError **error)
{
  const int count = grid->width * grid->height;
  const gboolean is_coarse = count <= MOST_NODES_TO_SEARCH;
  const int rounds = is_coarse ? 3 : count <= 4 * MOST_NODES_TO_SEARCH ? 2 : 1;

  acuity_nodes_estimate_noise (grid);
  for (int round = 0; round < rounds; round++)
    {
      acuity_nodes_search (grid, round > 0 ? 0 : choose_radius (count));
      if (is_coarse)
        acuity_nodes_estimate_noise (grid);
      acuity_nodes_measure (grid);
      if ((round > 0 || rounds == 1) && !acuity_nodes_sieve (grid, error))
        return FALSE;
      acuity_nodes_smooth (grid);
    }
  return TRUE;
}

static AcuityOffset
broad_flow (const AcuityNodes *grid, int x, int y)
{
  AcuityOffset sum = { 0, 0 };
  float count = 0;

  for (int j = MAX (y - BROAD, 0); j <= MIN (y + BROAD, grid->height - 1); j++)
    for (int i = MAX (x - BROAD, 0); i <= MIN (x + BROAD, grid->width - 1); i++)
      {
        sum.x += grid->flow[j * grid->width + i].x;
        sum.y += grid->flow[j * grid->width + i].y;
        count++;
      }
  return (AcuityOffset){ sum.x / count, sum.y / count };
}

/* Blur seems to move edges too. But it moves them less far than its haze, and a thing's two sides
 * in opposite ways, so that nothing is left of it in a broad mean. */
static gboolean
node_gains (const AcuityNodes *grid, int x, int y, float haze)
{
  const AcuityNode *node = &grid->nodes[y * grid->width + x];
  const AcuityOffset none = { 0, 0 };
  const float shift = sqrtf (acuity_offsets_apart (grid->flow[y * grid->width + x], none))
                      - (grid->level ? LEAST_COARSE_SHIFT : LEAST_SHIFT);
  float to_beat;

  if (shift < 0)
    return FALSE;
  to_beat
      = (acuity_nodes_compare (grid, x, y, none, NULL).residual - grid->noise / 2) / CLEAR_FACTOR;
  return isfinite (to_beat) && node->likeness.residual < to_beat
         && (grid->is_calm || shift >= MAX (HAZE_SHIFT * haze, 2 * fabsf (node->haze))
             || acuity_nodes_compare (grid, x, y, broad_flow (grid, x, y), NULL).residual
                    < to_beat);
}

static gboolean
has_vote (const AcuityNodes *grid, const AcuityNode *node)
{
  return node->is_found && !(grid->is_calm && fabsf (node->haze) > MOST_HAZE);
}

static gboolean
is_clearly_better (const AcuityNodes *grid)
{
  const int count = grid->width * grid->height;
  const float haze = acuity_nodes_haze_deviation (grid);
  int found = 0;
  int better = 0;

  for (int i = 0; i < count; i += count / MOST_JUDGED + 1)
    if (has_vote (grid, &grid->nodes[i]))
      {
        found++;
        better += node_gains (grid, i % grid->width, i / grid->width, haze);
      }
  return better >= CLEAR_PATCHES
         && better >= (grid->is_calm ? CLEAR_SHARE_OF_CALM : CLEAR_SHARE) * found;
}

static gboolean
make_field (AcuityNodes *grid, const Pyramid *pyramid, const AcuityFlowSettings *settings,
            AcuityField *field, GError **error)
{
  acuity_autorelease AcuityOffset *offsets = NULL;
  const AcuityPlane *pictures;
  int level = 0;

  while (level + 1 < pyramid->count && !is_small_enough (pyramid->levels[level], settings))
    level++;
  pictures = pyramid->levels[level];
  offsets = acuity_host_allocate (sizeof *offsets * pictures->width * pictures->height, error);
  if (!offsets)
    return FALSE;
  if (!grid->is_calm)
    acuity_nodes_take_sides (grid);
  acuity_nodes_densify (grid, pictures, level, offsets);
  *field = acuity_field_new (offsets, pictures->width, pictures->height, settings->step << level,
                             error);
  return field->nudges != NULL;
}

gboolean
acuity_flow_find (const AcuityPlane pictures[2], const AcuityFlowSettings *settings,
                  const AcuityJob *job, AcuityField *field, GError **error)
{
  g_auto (Pyramid) pyramid = { { { pictures[0], pictures[1] } }, 1 };
  g_auto (AcuityNodes) grid = { NULL };
  gboolean is_wanted = !settings->only_if_better;

  *field = (AcuityField){ NULL };
  if (!build (&pyramid, settings, job->threads, error))
    return FALSE;
  for (int level = pyramid.count - 1; level >= 0; level--)
    {
      g_auto (AcuityNodes) coarser = grid;

      if (!acuity_nodes_init (&grid, pyramid.levels[level], coarser.nodes ? &coarser : NULL, level,
                              job->threads, error)
          || !solve (&grid, error))
        return FALSE;
      if (g_cancellable_is_cancelled (job->cancellable))
        return acuity_cancel (error);
      is_wanted = is_wanted || is_clearly_better (&grid);
    }
  if (acuity_nodes_are_refocused (&grid))
    {
      acuity_nodes_calm (&grid);
      acuity_nodes_measure (&grid);
      is_wanted = !settings->only_if_better || is_clearly_better (&grid);
    }
  return !is_wanted || make_field (&grid, &pyramid, settings, field, error);
}
