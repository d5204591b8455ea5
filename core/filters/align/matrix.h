/* Projective maps of the plane. */
#pragma once

#include "core/formula.h"

#include <glib.h>

typedef struct
{
  double x, y;
} AcuityPoint;

/* Row by row, for the column (x, y, 1). Points in front of the horizon have a positive depth. */
typedef struct
{
  double m[3][3];
} AcuityMatrix;

static inline AcuityMatrix
acuity_matrix_shift (double x, double y)
{
  return (AcuityMatrix){ { { 1, 0, x }, { 0, 1, y }, { 0, 0, 1 } } };
}

static inline double
acuity_matrix_depth (const AcuityMatrix *matrix, AcuityPoint point)
{
  return matrix->m[2][0] * point.x + matrix->m[2][1] * point.y + matrix->m[2][2];
}

static inline AcuityPoint
acuity_matrix_apply (const AcuityMatrix *matrix, AcuityPoint point)
{
  const double (*m)[3] = matrix->m;
  double scale = 1 / acuity_matrix_depth (matrix, point);

  return (AcuityPoint){ (m[0][0] * point.x + m[0][1] * point.y + m[0][2]) * scale,
                        (m[1][0] * point.x + m[1][1] * point.y + m[1][2]) * scale };
}

static inline double
acuity_squared_distance (AcuityPoint a, AcuityPoint b)
{
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* From 0 to 3, clockwise on the screen. */
static inline AcuityPoint
acuity_rect_corner (AcuityRect rect, int corner)
{
  return (AcuityPoint){ rect.x + (corner == 1 || corner == 2 ? rect.width : 0),
                        rect.y + (corner >= 2 ? rect.height : 0) };
}

/* `second` after `first`. */
AcuityMatrix acuity_matrix_multiply (AcuityMatrix second, AcuityMatrix first);
/* Not finite where there is none. */
AcuityMatrix acuity_matrix_invert (AcuityMatrix matrix);
AcuityMatrix acuity_matrix_divide (AcuityMatrix matrix, double divisor);

/* What the map makes of a small step from `point`, for each unit of its length. */
AcuityPoint acuity_matrix_turn (const AcuityMatrix *matrix, AcuityPoint point, AcuityPoint step);
/* How much it enlarges areas there; negative where it mirrors. */
double acuity_matrix_area_scale (const AcuityMatrix *matrix, AcuityPoint point);

/* The farthest that two maps take a corner of the rectangle apart. */
double acuity_matrix_distance (const AcuityMatrix *a, const AcuityMatrix *b, AcuityRect rect);

/* The whole pixels around the mapped rectangle, within `limit`. All of `limit` if the rectangle
 * reaches the horizon. */
AcuityRect acuity_matrix_bounds (const AcuityMatrix *matrix, AcuityRect rect, AcuityRect limit);

/* Whether the rectangle becomes what a camera could make of it: not mirrored, folded, flattened
 * or blown up. */
gboolean acuity_matrix_is_plausible (const AcuityMatrix *matrix, AcuityRect rect);
