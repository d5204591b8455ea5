/* Histogram matching that meets in the middle: from one quantile to the next, the common tone rises
 * by the lesser of the two pictures' rises. So neither's noise or clipping is ever stretched. */
#include "core/filters/align/tones.h"

#include "core/median.h"

#include <math.h>
#include <stdlib.h>

#define QUANTILES 64

static int
compare_floats (gconstpointer a, gconstpointer b)
{
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void
tabulate (const double *from, const double *to, AcuityTones *tones)
{
  double span = fmax (from[QUANTILES] - from[0], 1e-9);
  int k = 0;

  tones->low = (float)from[0];
  tones->steps_a_unit = (float)(ACUITY_TONE_STEPS / span);
  for (int step = 0; step < ACUITY_TONE_STEPS + 2; step++)
    {
      double value = from[0] + span * step / ACUITY_TONE_STEPS;
      double share;

      while (k < QUANTILES - 1 && from[k + 1] <= value)
        k++;
      share = from[k + 1] > value ? (value - from[k]) / (from[k + 1] - from[k]) : 1;
      tones->table[step] = (float)(to[k] + share * (to[k + 1] - to[k]));
    }
}

void
acuity_tones_match (float *const values[2], int count, AcuityTones *const tones[2])
{
  double knots[2][QUANTILES + 1];
  double common[QUANTILES + 1] = { 0 };
  double gains[QUANTILES] = { 1 };
  int n_gains = 0;
  double gain;

  for (int side = 0; side < 2; side++)
    {
      qsort (values[side], count, sizeof (float), compare_floats);
      for (int k = 0; k <= QUANTILES; k++)
        knots[side][k] = count > 0 ? values[side][(count - 1) * k / QUANTILES] : 0;
    }

  for (int k = 0; k < QUANTILES; k++)
    if (knots[0][k + 1] > knots[0][k] && knots[1][k + 1] > knots[1][k])
      gains[n_gains++] = (knots[0][k + 1] - knots[0][k]) / (knots[1][k + 1] - knots[1][k]);
  gain = acuity_median (gains, MAX (n_gains, 1));

  for (int k = 0; k < QUANTILES; k++)
    common[k + 1]
        = common[k] + fmin (knots[0][k + 1] - knots[0][k], gain * (knots[1][k + 1] - knots[1][k]));
  for (int side = 0; side < 2; side++)
    tabulate (knots[side], common, tones[side]);
}
