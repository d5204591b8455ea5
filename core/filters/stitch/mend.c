/* The flow between two frames is found around their seam, and believed where it makes them clearly
 * more alike. The two sides share it, and a membrane spreads it. */
#include "core/filters/stitch/mend.h"

#include "core/filters/stitch/crew.h"
#include "core/filters/stitch/membrane.h"
#include "core/lib/flow/flow.h"
#include "core/memory.h"

/* In cells: the flow sees this far past a seam, and is judged over a square of this side. */
#define SURROUNDINGS 24
#define WINDOW 9
#define SHORTEST_SEAM 16
/* In cells: a shorter way is the flow's own error. As a share of a frame's radius: a longer one is
 * that of something that moved. */
#define SHORTEST_WAY 0.3F
#define LONGEST_WAY 0.05
/* The flow must lower the variance of the difference to this share. */
#define BETTER 0.5F
/* A seam fits if the difference nowhere has more than this share of the detail's. */
#define FITTING 0.05F
/* A place with this variance counts half. */
#define FAINT 2e-4F
/* A seam of this length, in radii, pulls with a weight of 1. A line that waves is as bad as a
 * broken one. */
#define STIFFNESS 0.2F
#define ROUNDS 4
/* From a frame's edge inwards, a shift grows by at most this for each pixel. */
#define EDGE_SLOPE 0.3

typedef struct
{
  int x, y;
  AcuityOffset way; /* From the seam's first frame to its second, in pixels. */
  float weight;
} Stitch;

typedef struct
{
  int frames[2];
  GArray *stitches; /* Its cells in the first frame. */
  gboolean is_broken;
} Seam;

typedef struct
{
  AcuitySheet *sheet;
  GArray *seams;
  const AcuityJob *job;
} Mender;

static Seam *
seam_at (const Mender *mender, guint index)
{
  return &g_array_index (mender->seams, Seam, index);
}

static void
seam_clear (gpointer seam)
{
  g_array_unref (((Seam *)seam)->stitches);
}

/* Those with later frames. */
static void
list_seams (const Mender *mender, int frame)
{
  const AcuitySheet *sheet = mender->sheet;
  const AcuityRect box = sheet->patches[frame].box;
  const guint first = mender->seams->len;

  for (int y = box.y; y < box.y + box.height; y++)
    for (int x = box.x; x < box.x + box.width; x++)
      for (int k = 0; k < 4 && acuity_sheet_owner (sheet, x, y) == frame; k++)
        {
          const int other
              = acuity_sheet_owner (sheet, x + (k == 2) - (k == 3), y + (k == 0) - (k == 1));
          guint i = first;

          if (other <= frame)
            continue;
          while (i < mender->seams->len && seam_at (mender, i)->frames[1] != other)
            i++;
          if (i == mender->seams->len)
            g_array_append_val (
                mender->seams,
                ((Seam){ { frame, other }, g_array_new (FALSE, FALSE, sizeof (Stitch)) }));
          g_array_append_val (seam_at (mender, i)->stitches, ((Stitch){ x, y }));
        }
}

/* ---- Measuring ---- */

static AcuityPlane
grey_of (const AcuitySheet *sheet, int frame, AcuityRect box, GError **error)
{
  const AcuityPlane plane = acuity_plane_new (box.width, box.height, error);

  for (int y = 0; plane.memory && y < box.height; y++)
    for (int x = 0; x < box.width; x++)
      {
        const AcuityCell cell = acuity_sheet_cell (sheet, frame, box.x + x, box.y + y);

        acuity_plane_row (&plane, y)[x]
            = cell.cover == ACUITY_COVERS_ALL
                  ? (float)(cell.color[0] + cell.color[1] + cell.color[2]) / (3 * ACUITY_CELL_WHITE)
                  : NAN;
      }
  return plane;
}

/* Around a cell: the variance of the first picture less `share` times the displaced second one. NaN
 * where they have too little in common. */
static float
variance (const AcuityPlane pictures[2], int x, int y, AcuityOffset by, float share)
{
  float squares[2][WINDOW][ACUITY_PLANE_MARGIN];
  float sums[3] = { 0 };

  acuity_plane_cut (&pictures[0], x - WINDOW / 2, y - WINDOW / 2, (AcuityOffset){ 0 }, WINDOW,
                    squares[0]);
  acuity_plane_cut (&pictures[1], x - WINDOW / 2, y - WINDOW / 2, by, WINDOW, squares[1]);
  for (int j = 0; j < WINDOW; j++)
    for (int i = 0; i < WINDOW; i++)
      {
        const float difference = squares[0][j][i] - share * squares[1][j][i];

        if (isnan (difference))
          continue;
        sums[0] += 1;
        sums[1] += difference;
        sums[2] += difference * difference;
      }
  return 3 * sums[0] < WINDOW * WINDOW ? NAN
                                       : fmaxf (sums[2] - sums[1] * sums[1] / sums[0], 0) / sums[0];
}

/* Detail that fits as it is holds the frames in place. Where nothing fits, or there is nothing to
 * see, they follow their surroundings. */
static gboolean
judge (const AcuityPlane pictures[2], int x, int y, AcuityOffset way, float longest, Stitch *stitch)
{
  const float length = hypotf (way.x, way.y);
  const float detail = variance (pictures, x, y, (AcuityOffset){ 0 }, 0);
  const float before = variance (pictures, x, y, (AcuityOffset){ 0 }, 1);
  const float after = variance (pictures, x, y, way, 1);
  const gboolean moves = length > SHORTEST_WAY && length < longest && after < BETTER * before;

  if (isnan (detail + before))
    return FALSE;
  stitch->way = moves ? way : (AcuityOffset){ 0 };
  stitch->weight = detail / (detail + FAINT + 4 * (moves ? after : before));
  stitch->weight *= stitch->weight;
  return moves;
}

/* Without a look at the flow. */
static gboolean
fits (const AcuityPlane pictures[2], AcuityRect box, const Seam *seam)
{
  for (guint i = 0; i < seam->stitches->len; i++)
    {
      const int x = g_array_index (seam->stitches, Stitch, i).x - box.x;
      const int y = g_array_index (seam->stitches, Stitch, i).y - box.y;

      if (variance (pictures, x, y, (AcuityOffset){ 0 }, 1)
          > FAINT + FITTING * variance (pictures, x, y, (AcuityOffset){ 0 }, 0))
        return FALSE;
    }
  return TRUE;
}

static AcuityRect
bounds_of (const Seam *seam)
{
  AcuityRect box = { 0 };

  for (guint i = 0; i < seam->stitches->len; i++)
    {
      const Stitch *stitch = &g_array_index (seam->stitches, Stitch, i);
      const AcuityRect own = { stitch->x, stitch->y, 1, 1 };

      box = i > 0 ? acuity_rect_unite (box, own) : own;
    }
  return acuity_rect_widen (box, SURROUNDINGS);
}

static gboolean
measure_seam (int index, gpointer data, GError **error)
{
  const Mender *mender = data;
  const AcuitySheet *sheet = mender->sheet;
  const AcuityShot *shots = sheet->scene->shots;
  Seam *seam = seam_at (mender, index);
  const AcuityRect box = bounds_of (seam);
  const float side = (float)(1 << sheet->shift);
  AcuityJob job = ACUITY_JOB_INIT (1);
  g_auto (AcuityPlane) first = { NULL };
  g_auto (AcuityPlane) second = { NULL };
  AcuityField field = { NULL };

  job.cancellable = mender->job->cancellable;
  if (seam->stitches->len < SHORTEST_SEAM)
    return TRUE;
  if (!(first = grey_of (sheet, seam->frames[0], box, error)).memory
      || !(second = grey_of (sheet, seam->frames[1], box, error)).memory
      || (!fits ((AcuityPlane[]){ first, second }, box, seam)
          && !acuity_flow_find ((AcuityPlane[]){ first, second },
                                &(AcuityFlowSettings){ 1, box.width * box.height }, &job, &field,
                                error)))
    return FALSE;
  for (guint i = 0; i < seam->stitches->len; i++)
    {
      Stitch *stitch = &g_array_index (seam->stitches, Stitch, i);
      const int x = stitch->x - box.x;
      const int y = stitch->y - box.y;

      seam->is_broken
          |= judge ((AcuityPlane[]){ first, second }, x, y,
                    field.nudges ? acuity_field_at (&field, x, y) : (AcuityOffset){ 0 },
                    (float)(LONGEST_WAY * shots[seam->frames[0]].camera.radius / side), stitch);
      stitch->way = (AcuityOffset){ stitch->way.x * side, stitch->way.y * side };
    }
  acuity_field_clear (&field);
  return TRUE;
}

/* ---- Bending ---- */

static AcuityOffset
shift_at (const AcuitySheet *sheet, int frame, const Stitch *stitch)
{
  const AcuityOffset *shifts = sheet->patches[frame].shifts;

  return shifts ? shifts[acuity_node_of_cell (sheet, frame, stitch->x, stitch->y)]
                : (AcuityOffset){ 0 };
}

/* How readily a frame gives way there: not at its edge, which stays. */
static float
room_at (const AcuitySheet *sheet, int frame, const Stitch *stitch)
{
  const AcuityCamera *camera = &sheet->scene->shots[frame].camera;
  const double inset = acuity_sheet_cell (sheet, frame, stitch->x, stitch->y).depth
                       * MIN (camera->centre.x, camera->centre.y) / 255;

  return sheet->patches[frame].shifts
             ? (float)CLAMP (inset - (2 << sheet->node_shift), 1, STIFFNESS * camera->radius + 1)
             : 0;
}

/* Until the end, shifts are in the chart's pixels. */
static void
note_gaps (const AcuitySheet *sheet, const Seam *seam, int side, AcuityPull *sums)
{
  const float radius = (float)sheet->scene->shots[seam->frames[0]].camera.radius;

  for (guint i = 0; i < seam->stitches->len; i++)
    {
      const Stitch *stitch = &g_array_index (seam->stitches, Stitch, i);
      const AcuityOffset first = shift_at (sheet, seam->frames[0], stitch);
      const AcuityOffset second = shift_at (sheet, seam->frames[1], stitch);
      const float room = room_at (sheet, seam->frames[side], stitch);
      const float share
          = (side ? room : -room) / (room + room_at (sheet, seam->frames[!side], stitch));
      const float weight = stitch->weight * (float)(1 << sheet->shift) / (STIFFNESS * radius);
      AcuityPull *sum
          = &sums[acuity_node_of_cell (sheet, seam->frames[side], stitch->x, stitch->y)];

      sum->at[0] += weight * share * (stitch->way.x + first.x - second.x);
      sum->at[1] += weight * share * (stitch->way.y + first.y - second.y);
      sum->at[3] += weight;
    }
}

typedef struct
{
  const Mender *mender;
  AcuityPull **sums; /* For each frame. */
} Round;

static gboolean
pull (int frame, gpointer data, GError **error)
{
  const Round *round = data;
  const Mender *mender = round->mender;
  const AcuityPatch *patch = &mender->sheet->patches[frame];

  if (!patch->shifts)
    return TRUE;
  if (!(round->sums[frame] = acuity_membrane_new (patch, error)))
    return FALSE;
  for (guint i = 0; i < 2 * mender->seams->len; i++)
    if (seam_at (mender, i / 2)->frames[i % 2] == frame)
      note_gaps (mender->sheet, seam_at (mender, i / 2), (int)i % 2, round->sums[frame]);
  acuity_membrane_settle (patch, round->sums[frame]);
  return TRUE;
}

static gboolean
run_round (const Mender *mender, GError **error)
{
  const int count = mender->sheet->scene->count;
  g_autofree AcuityPull **sums = g_new0 (AcuityPull *, count);
  const gboolean ok = acuity_crew_run (mender->job, count, pull, &(Round){ mender, sums }, error);

  for (int frame = 0; frame < count; frame++)
    {
      const AcuityPatch *patch = &mender->sheet->patches[frame];

      for (gsize i = 0; sums[frame] && i < acuity_count_nodes (patch); i++)
        {
          patch->shifts[i].x += sums[frame][i].at[0];
          patch->shifts[i].y += sums[frame][i].at[1];
        }
      acuity_host_release (sums[frame]);
    }
  return ok;
}

static AcuityPoint
place_of (const AcuitySheet *sheet, const AcuityCamera *camera, double x, double y)
{
  return acuity_camera_project (camera, acuity_chart_ray (&sheet->chart, (AcuityPoint){ x, y }));
}

/* Into the frame's pixels. The nodes around its edge stay, and so does that edge. */
static gboolean
complete (int frame, gpointer data, GError **error)
{
  const AcuitySheet *sheet = ((const Mender *)data)->sheet;
  const AcuityPatch *patch = &sheet->patches[frame];
  const AcuityCamera *camera = &sheet->scene->shots[frame].camera;
  const double spacing = 1 << sheet->node_shift;
  AcuityOffset *shift = patch->shifts;

  for (int row = 0; shift && row < patch->nodes.height; row++)
    for (int column = 0; column < patch->nodes.width; column++, shift++)
      {
        const double x = (patch->nodes.x + column) * spacing;
        const double y = (patch->nodes.y + row) * spacing;
        const AcuityPoint at = place_of (sheet, camera, x, y);
        const AcuityPoint moved = place_of (sheet, camera, x + shift->x, y + shift->y);
        const double reach
            = sqrt (acuity_squared_distance (at, place_of (sheet, camera, x + spacing, y))
                    + acuity_squared_distance (at, place_of (sheet, camera, x, y + spacing)));
        const double share = EDGE_SLOPE * (acuity_camera_inset (camera, at) - reach)
                             / sqrt (acuity_squared_distance (at, moved));

        *shift = share > 0 ? (AcuityOffset){ (float)((moved.x - at.x) * MIN (share, 1)),
                                             (float)((moved.y - at.y) * MIN (share, 1)) }
                           : (AcuityOffset){ 0 };
      }
  return TRUE;
}

gboolean
acuity_seams_mend (AcuitySheet *sheet, const AcuityJob *job, GError **error)
{
  g_autoptr (GArray) seams = g_array_new (FALSE, FALSE, sizeof (Seam));
  Mender mender = { sheet, seams, job };
  gboolean ok;

  g_array_set_clear_func (seams, seam_clear);
  for (int frame = 0; frame < sheet->scene->count; frame++)
    list_seams (&mender, frame);
  ok = acuity_crew_run (job, (int)seams->len, measure_seam, &mender, error);
  for (guint i = 0; ok && i < 2 * seams->len; i++)
    {
      const int frame = seam_at (&mender, i / 2)->frames[i % 2];
      AcuityPatch *patch = &sheet->patches[frame];

      /* A frame with holes stays, since they must. */
      if (seam_at (&mender, i / 2)->is_broken && !patch->shifts
          && sheet->scene->shots[frame].thumb.is_opaque)
        ok = (patch->shifts = acuity_host_allocate_zeros (
                  acuity_count_nodes (patch) * sizeof *patch->shifts, error))
             != NULL;
    }
  for (int round = 0; ok && round < ROUNDS; round++)
    ok = run_round (&mender, error);
  return ok && acuity_crew_run (job, sheet->scene->count, complete, &mender, error);
}

void
acuity_mend_apply (const AcuitySheet *sheet, int frame, AcuityRect points, int shift,
                   AcuityOffset *places)
{
  const AcuityOffset *shifts = sheet->patches[frame].shifts;
  const int finer = sheet->node_shift - shift;
  const int steps = 1 << finer;

  for (int y = points.y; shifts && y < points.y + points.height; y++)
    for (int x = points.x; x < points.x + points.width; x++, places++)
      for (int k = 0; k < 4; k++)
        {
          const int column = (x >> finer) + k % 2;
          const int row = (y >> finer) + k / 2;
          const AcuityOffset own = shifts[acuity_node_index (sheet, frame, column, row)];
          const float weight
              = (float)((steps - abs (x - column * steps)) * (steps - abs (y - row * steps)))
                / (float)(steps * steps);

          places->x += weight * own.x;
          places->y += weight * own.y;
        }
}
