/* Each frame in turn takes from those before it what lies on its side of the cheapest cut (Kwatra
 * and others, 2003). A cut is dear where the two differ, so it goes around whatever moved. */
#include "core/filters/stitch/seams.h"

#include "core/filters/stitch/crew.h"
#include "core/filters/stitch/mincut.h"
#include "core/memory.h"

/* What a cell costs: for any, for a difference of all of the range, for lying nearer to one frame's
 * edge than to the other's, and for lying at an edge, where there is no room to blend. */
#define LENGTH_COST 3
#define DIFFERENCE_COST 1000
#define LOPSIDED_COST 10
#define EDGE_COST 60
#define EDGE_DEPTH 48
#define MOST_COST 4000
/* In pixels: a seam keeps this far from a difference. */
#define CLEARANCE 6

typedef struct
{
  const AcuitySheet *sheet;
  int frame;
  AcuityRect box; /* The frame's, with a rim. */
  float *costs;
  AcuityNode *nodes;
} Cut;

static gboolean
covers (const Cut *cut, int x, int y)
{
  return acuity_sheet_cell (cut->sheet, cut->frame, x, y).cover == ACUITY_COVERS_ALL;
}

static gboolean
is_contested (const Cut *cut, int x, int y)
{
  const AcuityRect box = cut->box;

  return x > box.x && x < box.x + box.width - 1 && covers (cut, x, y)
         && acuity_sheet_owner (cut->sheet, x, y) != ACUITY_NO_OWNER;
}

static void
measure_cells (const Cut *cut, float *differences)
{
  const AcuitySheet *sheet = cut->sheet;

  for (int y = cut->box.y, i = 0; y < cut->box.y + cut->box.height; y++)
    for (int x = cut->box.x; x < cut->box.x + cut->box.width; x++, i++)
      if (is_contested (cut, x, y))
        {
          const AcuityCell ours = acuity_sheet_cell (sheet, cut->frame, x, y);
          const AcuityCell theirs
              = acuity_sheet_cell (sheet, acuity_sheet_owner (sheet, x, y), x, y);
          const int shallow = MAX (EDGE_DEPTH - MIN (ours.depth, theirs.depth), 0);
          int most = 0;

          for (int c = 0; c < 3; c++)
            most = MAX (most, abs (ours.color[c] - theirs.color[c]));
          differences[i] = (float)most * (0.5F * DIFFERENCE_COST / ACUITY_CELL_WHITE);
          cut->costs[i]
              = LENGTH_COST + differences[i]
                + (float)abs (ours.depth - theirs.depth) * (LOPSIDED_COST / 255.0F)
                + (float)(shallow * shallow) * ((float)EDGE_COST / (EDGE_DEPTH * EDGE_DEPTH));
        }
}

/* A cost of 0 marks a cell that is not contested. */
static void
find_costs (const Cut *cut, float *differences)
{
  measure_cells (cut, differences);
  acuity_values_spread (differences, cut->box.width, cut->box.height,
                        MAX (CLEARANCE >> cut->sheet->shift, 1));
  for (int i = 0; i < cut->box.width * cut->box.height; i++)
    if (cut->costs[i] > 0)
      cut->costs[i] = MIN (cut->costs[i] + differences[i], MOST_COST);
}

/* The source is what only this frame has, and the sink what only the others have. */
static void
link_node (const Cut *cut, int x, int y)
{
  static const int ways[4][2] = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } };
  const int index = (y - cut->box.y) * cut->box.width + x - cut->box.x;
  const float own = cut->costs[index];
  AcuityNode *node = &cut->nodes[index];

  for (int way = 0; way < 4 && own > 0; way++)
    {
      const int across = x + ways[way][0];
      const int down = y + ways[way][1];
      const float other = cut->costs[index + ways[way][1] * cut->box.width + ways[way][0]];

      if (other > 0)
        node->room[way] = (gint16)(own + other);
      else
        node->supply += (int)(2 * own + EDGE_COST)
                        * (covers (cut, across, down)
                           - (acuity_sheet_owner (cut->sheet, across, down) != ACUITY_NO_OWNER));
    }
}

static gboolean
add_frame (const AcuitySheet *sheet, int frame, GError **error)
{
  const AcuityRect box = acuity_rect_widen (sheet->patches[frame].box, 1);
  const gsize count = (gsize)box.width * box.height;
  acuity_autorelease AcuityNode *nodes
      = acuity_host_allocate_zeros (count * (sizeof *nodes + 2 * sizeof (float)), error);
  const Cut cut = { sheet, frame, box, nodes ? (float *)(nodes + count) : NULL, nodes };

  if (!nodes)
    return FALSE;
  find_costs (&cut, cut.costs + count);
  for (int y = box.y + 1; y < box.y + box.height - 1; y++)
    for (int x = box.x + 1; x < box.x + box.width - 1; x++)
      link_node (&cut, x, y);
  acuity_mincut (nodes, box.width, box.height);
  for (int y = 1; y < box.height - 1; y++)
    for (int x = 1; x < box.width - 1; x++)
      {
        gint16 *slot = acuity_sheet_slot (sheet, box.x + x, box.y + y);

        if (slot && covers (&cut, box.x + x, box.y + y)
            && (*slot == ACUITY_NO_OWNER || nodes[y * box.width + x].side == ACUITY_SIDE_SOURCE))
          *slot = (gint16)frame;
      }
  return TRUE;
}

/* ---- All frames ---- */

/* Frames that do not meet, and so are added at once. */
typedef struct
{
  const AcuitySheet *sheet;
  int *frames;
  int count;
} Wave;

static gboolean
add_of_wave (int index, gpointer data, GError **error)
{
  const Wave *wave = data;

  return add_frame (wave->sheet, wave->frames[index], error);
}

static void
gather (Wave *wave, gboolean *is_added)
{
  const AcuityPatch *patches = wave->sheet->patches;

  wave->count = 0;
  for (int i = 0; i < wave->sheet->scene->count; i++)
    {
      gboolean is_free = !is_added[i] && patches[i].box.width > 0;

      for (int k = 0; k < wave->count && is_free; k++)
        is_free = !acuity_sheet_meet (wave->sheet, acuity_rect_widen (patches[i].box, 1),
                                      patches[wave->frames[k]].box);
      if (is_free)
        wave->frames[wave->count++] = i;
      is_added[i] |= is_free;
    }
}

/* A cell that no frame fills goes with a neighbour, so that a seam runs on to the very edge. */
static void
reach_edges (const AcuitySheet *sheet)
{
  for (int y = 0; y < sheet->rows; y++)
    for (int x = 0; x < sheet->columns; x++)
      for (int k = 0; k < 4 && acuity_sheet_owner (sheet, x, y) == ACUITY_NO_OWNER; k++)
        {
          const int across = x + (k == 2) - (k == 3);
          const int down = y + (k == 0) - (k == 1);
          const int owner = acuity_sheet_owner (sheet, across, down);

          if (owner != ACUITY_NO_OWNER && acuity_sheet_is_whole (sheet, across, down)
              && acuity_sheet_cell (sheet, owner, x, y).cover != ACUITY_COVERS_NOTHING)
            *acuity_sheet_slot (sheet, x, y) = (gint16)owner;
        }
}

gboolean
acuity_seams_cut (AcuitySheet *sheet, const AcuityJob *job, GError **error)
{
  g_autofree gboolean *is_added = g_new0 (gboolean, sheet->scene->count);
  g_autofree int *frames = g_new (int, sheet->scene->count);
  Wave wave = { sheet, frames };

  for (gather (&wave, is_added); wave.count > 0; gather (&wave, is_added))
    if (!acuity_crew_run (job, wave.count, add_of_wave, &wave, error))
      return FALSE;
  reach_edges (sheet);
  return TRUE;
}
