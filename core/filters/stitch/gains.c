/* Half of the step across a seam goes to each side, and a membrane spreads it. Only differences are
 * spread, so no thing that one frame alone shows can glow through in its neighbour. */
#include "core/filters/stitch/gains.h"

#include "core/filters/stitch/crew.h"
#include "core/filters/stitch/exposure.h"
#include "core/filters/stitch/membrane.h"
#include "core/filters/stitch/tone.h"
#include "core/memory.h"

#define ROUNDS 3
/* A step counts half where it is this high, since then the two frames likely show different things.
 */
#define HIGH_STEP 0.04F
/* Under this slope, a gain says little of a value. */
#define DARK_SLOPE 0.2F

typedef struct
{
  AcuitySheet *sheet;
  AcuityGain **next; /* For each frame. Until the end, gains are logarithms, and only local. */
} Solver;

AcuityGain
acuity_gain_at (const AcuitySheet *sheet, int frame, int x, int y)
{
  return sheet->patches[frame].gains[acuity_node_index (sheet, frame, x, y)];
}

/* Both frames note each step alike, so that they meet in the middle. */
static void
note_step (const AcuitySheet *sheet, const int frames[2], int x, int y, AcuityPull *sums)
{
  const float shoulder = (float)sheet->scene->shoulder;
  const AcuityCell ours = acuity_sheet_cell (sheet, frames[0], x, y);
  const AcuityCell theirs = acuity_sheet_cell (sheet, frames[1], x, y);
  const gsize node = acuity_node_of_cell (sheet, frames[0], x, y);
  const AcuityGain gains[]
      = { sheet->patches[frames[0]].gains[node],
          sheet->patches[frames[1]].gains[acuity_node_of_cell (sheet, frames[1], x, y)] };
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
note_seams (const AcuitySheet *sheet, int frame, AcuityPull *sums)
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

static gboolean
improve (int frame, gpointer data, GError **error)
{
  const Solver *solver = data;
  const AcuityPatch *patch = &solver->sheet->patches[frame];
  const gsize count = acuity_count_nodes (patch);
  acuity_autorelease AcuityPull *sums = NULL;

  if (count == 0)
    return TRUE;
  sums = acuity_membrane_new (patch, error);
  if (!sums)
    return FALSE;
  note_seams (solver->sheet, frame, sums);
  acuity_membrane_settle (patch, sums);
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
  for (gsize i = 0; i < acuity_count_nodes (patch); i++)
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
      const gsize bytes = (acuity_count_nodes (&sheet->patches[i]) + 1) * sizeof (AcuityGain);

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
                acuity_count_nodes (&sheet->patches[i]) * sizeof (AcuityGain));
    }
  return acuity_crew_run (job, frames, complete, &solver, error);
}
