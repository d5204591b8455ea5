#include "core/filters/align/cholesky.h"

#include <math.h>

gboolean
acuity_normal_factor (AcuityNormal *normal)
{
  double (*lower)[ACUITY_MOST_UNKNOWNS] = normal->lower;

  for (int i = 0; i < normal->size; i++)
    for (int j = 0; j <= i; j++)
      {
        double rest = lower[i][j];

        for (int k = 0; k < j; k++)
          rest -= lower[i][k] * lower[j][k];
        if (j == i && !(rest > 1e-10 * lower[i][i]))
          return FALSE;
        lower[i][j] = j == i ? sqrt (rest) : rest / lower[j][j];
      }
  return TRUE;
}

double
acuity_normal_substitute (const AcuityNormal *normal, double *vector)
{
  double square = 0;

  for (int i = 0; i < normal->size; i++)
    {
      for (int k = 0; k < i; k++)
        vector[i] -= normal->lower[i][k] * vector[k];
      vector[i] /= normal->lower[i][i];
      square += vector[i] * vector[i];
    }
  return square;
}

void
acuity_normal_solve (const AcuityNormal *normal, double *vector)
{
  acuity_normal_substitute (normal, vector);
  for (int i = normal->size - 1; i >= 0; i--)
    {
      for (int k = i + 1; k < normal->size; k++)
        vector[i] -= normal->lower[k][i] * vector[k];
      vector[i] /= normal->lower[i][i];
    }
}
