#include "core/filters/align/sky/bend.h"

#define HIGHEST_DEGREE 5
#define STARS_FOR_TERM 4
/* Each degree must leave at most this share of the squared misses, beyond what chance takes. */
#define BETTER 0.9

static int
count_terms (int degree)
{
  return (degree + 1) * (degree + 2) / 2;
}

static void
find_powers (const AcuityBend *bend, AcuityPoint at, double powers[ACUITY_MOST_UNKNOWNS])
{
  const double x = 2 * (at.x - bend->low.x) / (bend->high.x - bend->low.x + 1) - 1;
  const double y = 2 * (at.y - bend->low.y) / (bend->high.y - bend->low.y + 1) - 1;

  powers[0] = 1;
  for (int degree = 1, k = 1; degree <= bend->degree; degree++)
    {
      for (int i = 0; i < degree; i++, k++)
        powers[k] = powers[k - degree] * CLAMP (x, -1.1, 1.1);
      powers[k] = powers[k - degree - 1] * CLAMP (y, -1.1, 1.1);
      k++;
    }
}

AcuityPoint
acuity_bend_at (const AcuityBend *bend, AcuityPoint at)
{
  double powers[ACUITY_MOST_UNKNOWNS] = { 0 };
  AcuityPoint sum = { 0, 0 };

  if (bend->degree == 0)
    return sum;
  find_powers (bend, at, powers);
  for (int k = 0; k < count_terms (bend->degree); k++)
    sum = (AcuityPoint){ sum.x + bend->terms[0][k] * powers[k],
                         sum.y + bend->terms[1][k] * powers[k] };
  return (AcuityPoint){ CLAMP (sum.x, -bend->longest, bend->longest),
                        CLAMP (sum.y, -bend->longest, bend->longest) };
}

static AcuityPoint
miss_of (const AcuityPair *pair, const AcuityMatrix *matrix)
{
  const AcuityPoint at = acuity_matrix_apply (matrix, pair->from);

  return (AcuityPoint){ at.x - pair->to.x, at.y - pair->to.y };
}

static gboolean
solve (AcuityBend *bend, const AcuityPair *pairs, int count, const AcuityMatrix *matrix)
{
  AcuityNormal normal = { count_terms (bend->degree) };

  memset (bend->terms, 0, sizeof bend->terms);
  for (const AcuityPair *pair = pairs; pair < pairs + count; pair++)
    {
      const AcuityPoint miss = miss_of (pair, matrix);
      double powers[ACUITY_MOST_UNKNOWNS];

      find_powers (bend, pair->to, powers);
      for (int i = 0; i < normal.size; i++)
        {
          const double weighted = pair->weight.xx * powers[i];

          for (int k = 0; k <= i; k++)
            normal.lower[i][k] += weighted * powers[k];
          bend->terms[0][i] += weighted * miss.x;
          bend->terms[1][i] += weighted * miss.y;
        }
    }
  if (!acuity_normal_factor (&normal))
    return FALSE;
  acuity_normal_solve (&normal, bend->terms[0]);
  acuity_normal_solve (&normal, bend->terms[1]);
  return TRUE;
}

/* By Schwarz's criterion, as a factor on the squared misses. */
static double
cost (const AcuityBend *bend, const AcuityPair *pairs, int count, const AcuityMatrix *matrix)
{
  double sum = 0;

  for (const AcuityPair *pair = pairs; pair < pairs + count; pair++)
    sum += pair->weight.xx
           * acuity_squared_distance (miss_of (pair, matrix), acuity_bend_at (bend, pair->to));
  return sum * pow (2.0 * count, (count_terms (bend->degree) - 1.0) / count);
}

AcuityBend
acuity_bend_fit (const AcuityPair *pairs, int count, const AcuityMatrix *matrix)
{
  AcuityBend best = { 0, { INFINITY, INFINITY }, { -INFINITY, -INFINITY } };
  double least = count > 0 ? cost (&best, pairs, count, matrix) : 0;

  for (const AcuityPair *pair = pairs; pair < pairs + count; pair++)
    {
      const AcuityPoint miss = miss_of (pair, matrix);

      best.low = (AcuityPoint){ fmin (best.low.x, pair->to.x), fmin (best.low.y, pair->to.y) };
      best.high = (AcuityPoint){ fmax (best.high.x, pair->to.x), fmax (best.high.y, pair->to.y) };
      best.longest = fmax (best.longest, 1.5 * hypot (miss.x, miss.y));
    }
  for (int degree = 1; degree <= HIGHEST_DEGREE && STARS_FOR_TERM * count_terms (degree) <= count;
       degree++)
    {
      AcuityBend bend = best;

      bend.degree = degree;
      if (solve (&bend, pairs, count, matrix)
          && cost (&bend, pairs, count, matrix) < BETTER * least)
        {
          best = bend;
          least = cost (&bend, pairs, count, matrix);
        }
    }
  return best;
}
