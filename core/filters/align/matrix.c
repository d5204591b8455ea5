#include "core/filters/align/matrix.h"

#define MAX_SCALE 16.0
#define MAX_ANISOTROPY 6.0

AcuityMatrix
acuity_matrix_multiply (AcuityMatrix second, AcuityMatrix first)
{
  AcuityMatrix product = { { { 0 } } };

  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 3; k++)
        product.m[i][j] += second.m[i][k] * first.m[k][j];
  return product;
}

AcuityMatrix
acuity_matrix_divide (AcuityMatrix matrix, double divisor)
{
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      matrix.m[i][j] /= divisor;
  return matrix;
}

AcuityMatrix
acuity_matrix_invert (AcuityMatrix matrix)
{
  double (*m)[3] = matrix.m;
  AcuityMatrix adjugate;
  double determinant = 0;

  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      adjugate.m[j][i] = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3]
                         - m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
  for (int j = 0; j < 3; j++)
    determinant += m[0][j] * adjugate.m[j][0];
  return acuity_matrix_divide (adjugate, determinant);
}

AcuityPoint
acuity_matrix_turn (const AcuityMatrix *matrix, AcuityPoint point, AcuityPoint step)
{
  const double (*m)[3] = matrix->m;
  AcuityPoint at = acuity_matrix_apply (matrix, point);
  double depth = acuity_matrix_depth (matrix, point);
  double deeper = m[2][0] * step.x + m[2][1] * step.y;

  return (AcuityPoint){ (m[0][0] * step.x + m[0][1] * step.y - at.x * deeper) / depth,
                        (m[1][0] * step.x + m[1][1] * step.y - at.y * deeper) / depth };
}

double
acuity_matrix_area_scale (const AcuityMatrix *matrix, AcuityPoint point)
{
  AcuityPoint across = acuity_matrix_turn (matrix, point, (AcuityPoint){ 1, 0 });
  AcuityPoint down = acuity_matrix_turn (matrix, point, (AcuityPoint){ 0, 1 });

  return across.x * down.y - across.y * down.x;
}

double
acuity_matrix_distance (const AcuityMatrix *a, const AcuityMatrix *b, AcuityRect rect)
{
  double worst = 0;

  for (int i = 0; i < 4; i++)
    worst = fmax (worst,
                  acuity_squared_distance (acuity_matrix_apply (a, acuity_rect_corner (rect, i)),
                                           acuity_matrix_apply (b, acuity_rect_corner (rect, i))));
  return sqrt (worst);
}

AcuityRect
acuity_matrix_bounds (const AcuityMatrix *matrix, AcuityRect rect, AcuityRect limit)
{
  AcuityPoint low = acuity_rect_corner (limit, 2);
  AcuityPoint high = acuity_rect_corner (limit, 0);
  AcuityRect bounds;

  for (int i = 0; i < 4; i++)
    {
      AcuityPoint corner = acuity_rect_corner (rect, i);
      AcuityPoint at = acuity_matrix_apply (matrix, corner);

      if (!(acuity_matrix_depth (matrix, corner) > 0))
        return limit;
      low = (AcuityPoint){ fmin (low.x, at.x), fmin (low.y, at.y) };
      high = (AcuityPoint){ fmax (high.x, at.x), fmax (high.y, at.y) };
    }
  bounds.x = (int)floor (fmax (low.x, limit.x));
  bounds.y = (int)floor (fmax (low.y, limit.y));
  bounds.width = (int)ceil (fmin (high.x, limit.x + limit.width)) - bounds.x;
  bounds.height = (int)ceil (fmin (high.y, limit.y + limit.height)) - bounds.y;
  return bounds;
}

gboolean
acuity_matrix_is_plausible (const AcuityMatrix *matrix, AcuityRect rect)
{
  for (int i = 0; i < 4; i++)
    {
      AcuityPoint corner = acuity_rect_corner (rect, i);
      AcuityPoint across = acuity_matrix_turn (matrix, corner, (AcuityPoint){ 1, 0 });
      AcuityPoint down = acuity_matrix_turn (matrix, corner, (AcuityPoint){ 0, 1 });
      double area = acuity_matrix_area_scale (matrix, corner);
      /* The ratio of the two singular values, plus its inverse. */
      double skew
          = (across.x * across.x + across.y * across.y + down.x * down.x + down.y * down.y) / area;

      if (!(acuity_matrix_depth (matrix, corner) > 0 && area < MAX_SCALE * MAX_SCALE
            && area > 1 / (MAX_SCALE * MAX_SCALE) && skew < MAX_ANISOTROPY + 1 / MAX_ANISOTROPY))
        return FALSE;
    }
  return TRUE;
}
