#include "core/filters/align/local.h"

#include "core/filters/align/lean.h"
#include "core/filters/align/sky/night.h"
#include "core/filters/align/sky/survey.h"
#include "core/filters/align/sky/window.h"
#include "core/lib/flow/flow.h"

#define REACH_SAMPLES 4000
#define REACH_SHARE 0.99
#define MOST_DEPTHS 200
#define STRETCHES 31 /* Of a side. Odd, so that no two meet in its middle. */
#define HOT_RADIUS 3

/* Else the flow would follow hot pixels. */
static gboolean
leave_only_body (const AcuityLocalTask *task, const AcuityPlane pictures[2], int threads,
                 GError **error)
{
  const AcuityStudy *partner = task->poses[0].study;
  const AcuityLayer *frame = &task->reference->frame;
  const AcuityMatrix matrix = acuity_matrix_multiply (
      task->poses[0].matrix, acuity_matrix_shift (partner->frame.x, partner->frame.y));
  const AcuityRect body = acuity_matrix_bounds (
      &matrix, partner->sky->bounds, acuity_surface_rect (frame->surface, frame->x, frame->y));
  const int step = task->reference->step;
  const AcuityPlane *plane = pictures;
  g_auto (AcuityPlane) spare = acuity_plane_new (plane->width, plane->height, error);

  if (!spare.memory)
    return FALSE;
  for (int side = 0; side < 2; side++)
    acuity_window_remove_points (HOT_RADIUS, &pictures[side], &spare, &pictures[side], threads);
  for (int y = 0; y < plane->height; y++)
    for (int x = 0; x < plane->width; x++)
      if (!acuity_rects_meet (body, (AcuityRect){ frame->x + x * step, frame->y + y * step, 1, 1 }))
        acuity_plane_row (plane, y)[x] = NAN;
  return TRUE;
}

static gboolean
find_flow_from (const AcuityLocalTask *task, const AcuityPose *own, gboolean only_if_better,
                const AcuityJob *job, AcuityField *field, GError **error)
{
  const AcuityFlowSettings settings = { task->reference->step, task->most_nodes, only_if_better };
  g_auto (AcuityPlane) fixed
      = acuity_overlay_draw (&task->poses[0], task->reference, job->threads, error);
  g_auto (AcuityPlane) moving
      = fixed.memory ? acuity_overlay_draw (own, task->reference, job->threads, error) : fixed;
  const AcuityPlane pictures[2] = { fixed, moving };

  if (!moving.memory
      || (task->link->basis == ACUITY_BY_BODY
          && !leave_only_body (task, pictures, job->threads, error)))
    return FALSE;
  if (acuity_overlay_match_tones (pictures, 2, job->threads)
      && !acuity_flow_find (pictures, &settings, job, field, error))
    return FALSE;
  field->x = task->reference->frame.x;
  field->y = task->reference->frame.y;
  return TRUE;
}

static gboolean
find_flow (const AcuityLocalTask *task, const AcuityPose *own, const AcuityJob *job,
           AcuityField *field, GError **error)
{
  AcuityPose upright = { own->study };
  AcuityMatrix lean;

  if (!find_flow_from (task, own, task->only_if_better, job, field, error))
    return FALSE;
  if (!field->nudges || !acuity_lean_find (field, &lean))
    return TRUE;
  upright.matrix = acuity_matrix_multiply (acuity_matrix_invert (lean), own->matrix);
  acuity_field_clear (field);
  return find_flow_from (task, &upright, FALSE, job, field, error)
         && (!field->nudges || acuity_lean_append (&lean, field, error));
}

/* Ground that the camera has moved past has parallax. So have lights that only passed for stars. */
static gboolean
follow_night (const AcuityLocalTask *task, const AcuityJob *job, AcuityField *field,
              gboolean *has_ground, GError **error)
{
  AcuityPose ground = { task->poses[1].study, task->ground };
  gboolean ok
      = (!task->link->ground_has_moved || find_flow (task, &ground, job, &ground.field, error))
        && acuity_night_field (task, &ground, job, field, has_ground, error);

  acuity_field_clear (&ground.field);
  if (!ok || *has_ground || !task->link->has_texture)
    return ok;
  acuity_field_clear (field);
  return find_flow (task, &task->poses[1], job, field, error);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double
usual_reach (const AcuityField *field)
{
  const gsize count = (gsize)field->held.width * field->held.height;
  double lengths[REACH_SAMPLES];

  for (gsize i = 0; i < REACH_SAMPLES; i++)
    {
      const AcuityNudge nudge
          = field->nudges[(gsize)(modf (i * (G_SQRT2 - 1), &(double){ 0 }) * count)];

      lengths[i] = field->unit * hypot (nudge.x, nudge.y);
    }
  qsort (lengths, REACH_SAMPLES, sizeof *lengths, compare_doubles);
  return lengths[(int)(REACH_SHARE * REACH_SAMPLES)];
}

/* The line over all depths that is lowest in the middle. It passes through two of them. */
static void
draw_over (const double depths[STRETCHES + 1], double ends[2])
{
  ends[0] = ends[1] = -INFINITY;
  for (int i = 0; i <= STRETCHES / 2; i++)
    for (int k = STRETCHES / 2 + 1; k <= STRETCHES; k++)
      {
        const double slope = (depths[k] - depths[i]) / (k - i);

        if (2 * depths[i] + slope * (STRETCHES - 2 * i) > ends[0] + ends[1])
          {
            ends[0] = depths[i] - slope * i;
            ends[1] = ends[0] + slope * STRETCHES;
          }
      }
}

/* Walks along a side of the frame, at depths on both sides of it, and sees which places the field
 * takes across. Sides count clockwise from the top. */
static void
find_margins (const AcuityPose *pose, const AcuityField *field, int side, double lost[2],
              int *gained)
{
  const AcuityLayer *frame = &pose->study->frame;
  const AcuityRect rect = acuity_surface_rect (frame->surface, frame->x, frame->y);
  const AcuityMatrix back = acuity_matrix_invert (pose->matrix);
  const AcuityPoint start = acuity_rect_corner (rect, side);
  const int length = side % 2 ? rect.height : rect.width;
  const AcuityPoint along = { (side == 0) - (side == 2), (side == 1) - (side == 3) };
  const double scale = sqrt (acuity_matrix_area_scale (&pose->matrix, start));
  const double reach = 1.5 * acuity_field_reach (field) / scale + 1;
  const double stride = fmax (field->spacing / scale, 1);
  const double step = fmax (stride, 2 * reach / MOST_DEPTHS);
  double deepest[STRETCHES + 1];
  double farthest = 0;

  for (int i = 0; i <= STRETCHES; i++)
    deepest[i] = -reach;
  for (int i = 0; i <= (int)(length / stride) + 1; i++)
    for (int k = -(int)(reach / step) - 1; k <= (int)(reach / step) + 1; k++)
      {
        const double way = fmin (i * stride, length);
        const int stretch = MIN ((int)(way * STRETCHES / length), STRETCHES - 1);
        const double depth = k * step;
        const AcuityPoint own = { start.x + way * along.x - depth * along.y,
                                  start.y + way * along.y + depth * along.x };
        AcuityPoint at = acuity_matrix_apply (&pose->matrix, own);
        AcuityOffset by;
        double moved;

        if (!(fabs (at.x) + fabs (at.y) < 1 << 26))
          continue;
        by = acuity_field_at (field, (int)floor (at.x), (int)floor (at.y));
        at = acuity_matrix_apply (&back, (AcuityPoint){ at.x + by.x, at.y + by.y });
        moved = (at.y - start.y) * along.x - (at.x - start.x) * along.y;
        for (int end = 0; moved < 0 && end < 2; end++)
          deepest[stretch + end] = fmax (deepest[stretch + end], depth + fmin (-moved, step));
        if (moved >= 0)
          farthest = fmax (farthest, fmin (moved, step) - depth);
      }
  draw_over (deepest, lost);
  *gained = (int)ceil (farthest);
}

gboolean
acuity_local_find (const AcuityLocalTask *task, const AcuityJob *job, AcuityField *field,
                   AcuityLocalFit *fit, GError **error)
{
  const AcuityPose *own = &task->poses[1];

  *fit = (AcuityLocalFit){ 0 };
  if (!(task->link->basis == ACUITY_BY_STARS
            ? follow_night (task, job, field, &fit->has_ground, error)
            : find_flow (task, own, job, field, error)))
    return FALSE;
  if (!field->nudges)
    return TRUE;
  fit->reach = fmax (usual_reach (field), 0.01);
  find_margins (own, field, 0, fit->lost[0], &fit->gained.top);
  find_margins (own, field, 1, fit->lost[1], &fit->gained.right);
  find_margins (own, field, 2, fit->lost[2], &fit->gained.bottom);
  find_margins (own, field, 3, fit->lost[3], &fit->gained.left);
  return TRUE;
}
