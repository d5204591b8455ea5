/* Half of the step across a seam goes to each side, and a pyramid spreads it: each band reaches as
 * far from the seam as it is broad. Only differences are spread, so no thing that one frame alone
 * shows can glow through in its neighbour. */
#include "core/filters/stitch/gains.h"

#include "core/filters/stitch/crew.h"
#include "core/filters/stitch/exposure.h"
#include "core/filters/stitch/tone.h"
#include "core/memory.h"

#define ROUNDS 3
/* A step counts half where it is this high, since then the two frames likely show different things.
 */
#define HIGH_STEP 0.04F
/* Under this slope, a gain says little of a value. */
#define DARK_SLOPE 0.2F
/* A band is half trusted with so many pixels of seam, for each pixel between nodes. */
#define HALF_TRUST 0.75F
#define TOP_SIDE 4

/* The weighted sums of the steps, and their weight. */
typedef struct
{
  float at[4];
} Sum;

typedef struct
{
  AcuitySheet *sheet;
  AcuityGain **next; /* For each frame. Until the end, gains are logarithms, and only local. */
} Solver;

static gsize
node_index (const AcuitySheet *sheet, int frame, int x, int y)
{
  const AcuityRect nodes = sheet->patches[frame].nodes;
  const int period = sheet->chart.width >> sheet->node_shift;
  const int beside = (period - nodes.width) / 2;

  x -= nodes.x;
  if (sheet->chart.closes)
    x = acuity_modulo (x + beside, period) - beside;
  return (gsize)CLAMP (y - nodes.y, 0, nodes.height - 1) * nodes.width
         + CLAMP (x, 0, nodes.width - 1);
}

AcuityGain
acuity_gain_at (const AcuitySheet *sheet, int frame, int x, int y)
{
  return sheet->patches[frame].gains[node_index (sheet, frame, x, y)];
}

/* The node that is nearest to a cell. */
static gsize
node_of_cell (const AcuitySheet *sheet, int frame, int x, int y)
{
  const int cells = 1 << (sheet->node_shift - sheet->shift);

  return node_index (sheet, frame, (x + cells / 2) >> (sheet->node_shift - sheet->shift),
                     (y + cells / 2) >> (sheet->node_shift - sheet->shift));
}

/* Both frames note each step alike, so that they meet in the middle. */
static void
note_step (const AcuitySheet *sheet, const int frames[2], int x, int y, Sum *sums)
{
  const float shoulder = (float)sheet->scene->shoulder;
  const AcuityCell ours = acuity_sheet_cell (sheet, frames[0], x, y);
  const AcuityCell theirs = acuity_sheet_cell (sheet, frames[1], x, y);
  const gsize node = node_of_cell (sheet, frames[0], x, y);
  const AcuityGain gains[]
      = { sheet->patches[frames[0]].gains[node],
          sheet->patches[frames[1]].gains[node_of_cell (sheet, frames[1], x, y)] };
  float steps[3];
  float highest = 0;
  float slope = 0;
  float weight;

  if (ours.cover != ACUITY_COVERS_ALL || theirs.cover != ACUITY_COVERS_ALL)
    return;
  for (int c = 0; c < 3; c++)
    {
      const float a = (float)ours.color[c] / ACUITY_CELL_WHITE;
      const float b = (float)theirs.color[c] / ACUITY_CELL_WHITE;
      const float own = acuity_tone_slope ((a + b) / 2, shoulder);

      steps[c] = acuity_tone_light (b, shoulder) + gains[1].at[c] - acuity_tone_light (a, shoulder)
                 - gains[0].at[c];
      highest = MAX (highest, fabsf (steps[c]) * own / HIGH_STEP);
      slope += own / (3 * DARK_SLOPE);
    }
  weight = MIN (slope * slope, 1) / (1 + highest * highest)
           / (float)(2 << (sheet->node_shift - sheet->shift));
  for (int c = 0; c < 3; c++)
    sums[node].at[c] += weight * steps[c] / 2;
  sums[node].at[3] += weight;
}

static void
note_seams (const AcuitySheet *sheet, int frame, Sum *sums)
{
  const AcuityRect box = sheet->patches[frame].box;

  for (int y = box.y; y < box.y + box.height; y++)
    for (int x = box.x; x < box.x + box.width; x++)
      for (int k = 0; k < 4 && acuity_sheet_owner (sheet, x, y) == frame; k++)
        {
          const int across = x + (k == 2) - (k == 3);
          const int down = y + (k == 0) - (k == 1);
          const int frames[] = { frame, acuity_sheet_owner (sheet, across, down) };

          if (frames[1] == frame || frames[1] == ACUITY_NO_OWNER)
            continue;
          note_step (sheet, frames, x, y, sums);
          note_step (sheet, frames, across, down, sums);
        }
}

/* Turns the sums into values. The coarser levels follow them in memory, and start as 0. */
static void
spread (Sum *sums, int width, int height)
{
  const int half_width = (width + 1) / 2;
  const int half_height = (height + 1) / 2;
  Sum *coarse = sums + (gsize)width * height;

  if (MAX (width, height) > TOP_SIDE)
    {
      for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
          for (int c = 0; c < 4; c++)
            coarse[y / 2 * half_width + x / 2].at[c] += sums[y * width + x].at[c];
      spread (coarse, half_width, half_height);
    }
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        const Sum *near = &coarse[y / 2 * half_width + x / 2];
        const int across = CLAMP (x / 2 + x % 2 * 2 - 1, 0, half_width - 1) - x / 2;
        const int down = (CLAMP (y / 2 + y % 2 * 2 - 1, 0, half_height - 1) - y / 2) * half_width;
        Sum *own = &sums[y * width + x];

        for (int c = 0; c < 3; c++)
          {
            const float broad = (9 * near->at[c] + 3 * (near[across].at[c] + near[down].at[c])
                                 + near[across + down].at[c])
                                / 16;

            own->at[c] = (own->at[c] + HALF_TRUST * broad) / (own->at[3] + HALF_TRUST);
          }
      }
}

static gsize
count_nodes (const AcuityPatch *patch)
{
  return (gsize)patch->nodes.width * patch->nodes.height;
}

static gboolean
improve (int frame, gpointer data, GError **error)
{
  const Solver *solver = data;
  const AcuityPatch *patch = &solver->sheet->patches[frame];
  const gsize count = count_nodes (patch);
  acuity_autorelease Sum *sums = NULL;

  if (count == 0)
    return TRUE;
  sums = acuity_host_allocate_zeros ((2 * count + 64) * sizeof *sums, error);
  if (!sums)
    return FALSE;
  note_seams (solver->sheet, frame, sums);
  spread (sums, patch->nodes.width, patch->nodes.height);
  for (gsize i = 0; i < count; i++)
    for (int c = 0; c < 3; c++)
      solver->next[frame][i].at[c] = patch->gains[i].at[c] + sums[i].at[c];
  return TRUE;
}

static gboolean
complete (int frame, gpointer data, GError **error)
{
  const Solver *solver = data;
  const AcuitySheet *sheet = solver->sheet;
  const AcuityPatch *patch = &sheet->patches[frame];
  const AcuityShot *shot = &sheet->scene->shots[frame];
  /* The spare gains have room for them. */
  AcuityOffset *places = (AcuityOffset *)solver->next[frame];

  acuity_chart_trace (&sheet->chart, &shot->camera, patch->nodes, 1 << sheet->node_shift, places);
  for (gsize i = 0; i < count_nodes (patch); i++)
    {
      const float vignette
          = acuity_vignette_at (sheet->scene, shot, (AcuityPoint){ places[i].x, places[i].y });

      for (int c = 0; c < 3; c++)
        patch->gains[i].at[c] = expf (patch->gains[i].at[c] + vignette + (float)shot->gains[c]);
    }
  return TRUE;
}

gboolean
acuity_gains_solve (AcuitySheet *sheet, const AcuityJob *job, GError **error)
{
  const int frames = sheet->scene->count;
  g_autoptr (GPtrArray) spares = g_ptr_array_new_full (frames, acuity_host_release);
  Solver solver = { sheet, (AcuityGain **)spares->pdata };

  for (int i = 0; i < frames; i++)
    {
      const gsize bytes = (count_nodes (&sheet->patches[i]) + 1) * sizeof (AcuityGain);

      g_ptr_array_add (spares, acuity_host_allocate (bytes, error));
      if (!solver.next[i] || !(sheet->patches[i].gains = acuity_host_allocate_zeros (bytes, error)))
        return FALSE;
    }
  for (int round = 0; round < ROUNDS; round++)
    {
      if (!acuity_crew_run (job, frames, improve, &solver, error))
        return FALSE;
      for (int i = 0; i < frames; i++)
        memcpy (sheet->patches[i].gains, solver.next[i],
                count_nodes (&sheet->patches[i]) * sizeof (AcuityGain));
    }
  return acuity_crew_run (job, frames, complete, &solver, error);
}
