#include "core/filters/align/fit.h"

#include "core/filters/align/cholesky.h"

/* The small motions. Each model has the first few. */
enum
{
  SHIFT_X,
  SHIFT_Y,
  TURN,
  ZOOM,
  SQUEEZE,
  SHEAR,
  TILT_X,
  TILT_Y,
  N_MOTIONS,
};

static const int freedoms[] = {
  [ACUITY_MODEL_HOMOGRAPHY] = 8, [ACUITY_MODEL_AFFINE] = 6,      [ACUITY_MODEL_SIMILARITY] = 4,
  [ACUITY_MODEL_RIGID] = 3,      [ACUITY_MODEL_TRANSLATION] = 2,
};

int
acuity_fit_freedom (AcuityModel model)
{
  return freedoms[model];
}

/* ---- Through as few pairs as will do ---- */

int
acuity_fit_sample_size (AcuityModel model)
{
  return (freedoms[model] + 1) / 2;
}

/* From the standard basis to three points, and from (1, 1, 1) to a fourth if there is one. */
static AcuityMatrix
from_basis (const AcuityPoint *p, int count)
{
  AcuityMatrix matrix = { { { p[0].x, p[1].x, p[2].x }, { p[0].y, p[1].y, p[2].y }, { 1, 1, 1 } } };
  AcuityMatrix inverse = acuity_matrix_invert (matrix);

  for (int j = 0; j < 3 && count == 4; j++)
    for (int i = 0; i < 3; i++)
      matrix.m[i][j] *= inverse.m[j][0] * p[3].x + inverse.m[j][1] * p[3].y + inverse.m[j][2];
  return matrix;
}

static AcuityMatrix
through_two (const AcuityPoint *from, const AcuityPoint *to, gboolean may_scale)
{
  AcuityPoint a = { from[1].x - from[0].x, from[1].y - from[0].y };
  AcuityPoint b = { to[1].x - to[0].x, to[1].y - to[0].y };
  double length = hypot (a.x, a.y) * (may_scale ? hypot (a.x, a.y) : hypot (b.x, b.y));
  double c = (a.x * b.x + a.y * b.y) / length;
  double s = (a.x * b.y - a.y * b.x) / length;

  return (AcuityMatrix){ { { c, -s, to[0].x - c * from[0].x + s * from[0].y },
                           { s, c, to[0].y - s * from[0].x - c * from[0].y },
                           { 0, 0, 1 } } };
}

AcuityMatrix
acuity_fit_sample (AcuityModel model, const AcuityPair *pairs)
{
  int count = acuity_fit_sample_size (model);
  AcuityPoint from[ACUITY_MAX_SAMPLE] = { { 0 } };
  AcuityPoint to[ACUITY_MAX_SAMPLE] = { { 0 } };
  AcuityMatrix matrix;

  for (int i = 0; i < count; i++)
    {
      from[i] = pairs[i].from;
      to[i] = pairs[i].to;
    }
  if (count == 1)
    return acuity_matrix_shift (to[0].x - from[0].x, to[0].y - from[0].y);
  if (count == 2)
    return through_two (from, to, model == ACUITY_MODEL_SIMILARITY);

  matrix = acuity_matrix_multiply (from_basis (to, count),
                                   acuity_matrix_invert (from_basis (from, count)));
  if (model == ACUITY_MODEL_AFFINE)
    memcpy (matrix.m[2], (double[]){ 0, 0, 1 }, sizeof matrix.m[2]);
  return acuity_matrix_divide (matrix, acuity_matrix_depth (&matrix, from[0]));
}

/* ---- Least squares ---- */

/* The normal equations, for motions about the pairs' centre. */
typedef struct
{
  AcuityNormal normal;
  AcuityPoint centre;
  double right[N_MOTIONS];
} System;

typedef struct
{
  double x[N_MOTIONS], y[N_MOTIONS];
} Motions;

static Motions
motions_at (const System *system, AcuityPoint point)
{
  double x = point.x - system->centre.x;
  double y = point.y - system->centre.y;

  return (Motions){ { 1, 0, -y, x, x, y, -x * x, -x * y }, { 0, 1, x, y, -y, x, -x * y, -y * y } };
}

static gboolean
system_init (System *system, AcuityModel model, const AcuityPair *pairs, int count,
             const AcuityMatrix *matrix)
{
  *system = (System){ { freedoms[model] } };
  for (const AcuityPair *pair = pairs; pair < pairs + count; pair++)
    {
      system->centre.x += pair->to.x / count;
      system->centre.y += pair->to.y / count;
    }
  for (const AcuityPair *pair = pairs; pair < pairs + count; pair++)
    {
      AcuityPoint at = acuity_matrix_apply (matrix, pair->from);
      Motions motions = motions_at (system, at);

      for (int i = 0; i < system->normal.size; i++)
        {
          double x = pair->weight.xx * motions.x[i] + pair->weight.xy * motions.y[i];
          double y = pair->weight.xy * motions.x[i] + pair->weight.yy * motions.y[i];

          for (int j = 0; j < N_MOTIONS; j++)
            system->normal.lower[i][j] += x * motions.x[j] + y * motions.y[j];
          system->right[i] += x * (pair->to.x - at.x) + y * (pair->to.y - at.y);
        }
    }
  return acuity_normal_factor (&system->normal);
}

gboolean
acuity_fit_improve (AcuityModel model, const AcuityPair *pairs, int count, AcuityMatrix *matrix)
{
  System system;
  double *by = system.right;
  AcuityMatrix step;
  double c;
  double s;

  if (!system_init (&system, model, pairs, count, matrix))
    return FALSE;
  acuity_normal_solve (&system.normal, by);

  c = cos (by[TURN]) + by[ZOOM];
  s = sin (by[TURN]);
  step = (AcuityMatrix){ { { c + by[SQUEEZE], by[SHEAR] - s, by[SHIFT_X] },
                           { by[SHEAR] + s, c - by[SQUEEZE], by[SHIFT_Y] },
                           { by[TILT_X], by[TILT_Y], 1 } } };
  step = acuity_matrix_multiply (step, acuity_matrix_shift (-system.centre.x, -system.centre.y));
  step = acuity_matrix_multiply (acuity_matrix_shift (system.centre.x, system.centre.y), step);
  *matrix = acuity_matrix_multiply (step, *matrix);
  return TRUE;
}

double
acuity_fit_uncertainty (AcuityModel model, const AcuityPair *pairs, int count,
                        const AcuityMatrix *matrix, AcuityRect rect)
{
  System system;
  double worst = 0;

  if (!system_init (&system, model, pairs, count, matrix))
    return INFINITY;
  for (int i = 0; i < 4; i++)
    {
      Motions motions = motions_at (&system, acuity_rect_corner (rect, i));

      worst = fmax (worst, acuity_normal_substitute (&system.normal, motions.x)
                               + acuity_normal_substitute (&system.normal, motions.y));
    }
  return sqrt (worst);
}
