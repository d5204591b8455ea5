#include "core/filters/align/consensus.h"

#include "core/median.h"

#define SEED 1
#define FEWEST_TRIALS 100
#define MOST_TRIALS 20000
#define MISS_CHANCE 1e-4
#define MOST_SEARCHED 800 /* Of the matches. */

/* Of an inlier, in spreads, in radians and as a factor. */
#define MAX_DISTANCE 3.0
#define MAX_TURN 0.6
#define MAX_GROWTH 1.8

#define MATCH(i) (&g_array_index (matches, AcuityMatch, i))

/* Squared, in spreads. */
static double
miss (const AcuityMatch *match, const AcuityMatrix *matrix)
{
  return acuity_squared_distance (acuity_matrix_apply (matrix, match->from), match->to)
         / (match->spread * match->spread);
}

/* A perfect match counts 1. */
static double
support (const GArray *matches, const AcuityMatrix *matrix)
{
  double sum = 0;

  for (guint i = 0; i < matches->len; i++)
    {
      double share = 1 - miss (MATCH (i), matrix) * (1 / (MAX_DISTANCE * MAX_DISTANCE));

      sum += share > 0 ? share : 0;
    }
  return sum;
}

/* Reweighted least squares over the inliers. The weights are Cauchy's, at the inliers' own scale,
 * so that something that moved a little does not drag the fit. */
static AcuityMatrix
polish (AcuityModel model, const GArray *matches, AcuityMatrix matrix, int rounds)
{
  g_autofree AcuityPair *pairs = g_new (AcuityPair, matches->len);
  g_autofree double *misses = g_new (double, matches->len);

  for (int round = 0; round < rounds; round++)
    {
      int count = 0;
      double scale;

      for (guint i = 0; i < matches->len; i++)
        if ((misses[count] = miss (MATCH (i), &matrix)) < MAX_DISTANCE * MAX_DISTANCE)
          count++;
      if (count == 0)
        break;
      scale = 4 * acuity_median (misses, count) + (round == 0 ? 4 : 1e-3);

      count = 0;
      for (guint i = 0; i < matches->len; i++)
        if (miss (MATCH (i), &matrix) < MAX_DISTANCE * MAX_DISTANCE)
          pairs[count++]
              = acuity_match_to_pair (MATCH (i), 1 / (1 + miss (MATCH (i), &matrix) / scale));
      if (!acuity_fit_improve (model, pairs, count, &matrix))
        break;
    }
  return matrix;
}

static gboolean
search (AcuityModel model, const GArray *matches, AcuityRect rect, AcuityMatrix *matrix)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  int size = acuity_fit_sample_size (model);
  double best = 0;
  double best_sample = 0;
  double trials = matches->len < (guint)size ? 0 : MOST_TRIALS;

  for (int trial = 0; trial < trials; trial++)
    {
      AcuityPair sample[ACUITY_MAX_SAMPLE];
      AcuityMatrix guess;
      double score;

      for (int i = 0; i < size; i++)
        sample[i] = acuity_match_to_pair (MATCH (g_rand_int_range (random, 0, matches->len)), 1);
      guess = acuity_fit_sample (model, sample);
      if (!acuity_matrix_is_plausible (&guess, rect)
          || (score = support (matches, &guess)) <= best_sample)
        continue;
      best_sample = score;
      guess = polish (model, matches, guess, 3);
      if (!acuity_matrix_is_plausible (&guess, rect) || (score = support (matches, &guess)) <= best)
        continue;
      best = score;
      *matrix = guess;
      trials = log (MISS_CHANCE) / log1p (-pow (best / (matches->len + 1), size));
      trials = CLAMP (trials, FEWEST_TRIALS, MOST_TRIALS);
    }
  return best > 0;
}

gboolean
acuity_consensus_find (AcuityModel model, const GArray *matches, AcuityRect rect,
                       AcuityMatrix *matrix)
{
  g_autoptr (GArray) some = g_array_new (FALSE, FALSE, sizeof (AcuityMatch));
  guint count = MIN (matches->len, MOST_SEARCHED);

  for (guint i = 0; i < count; i++)
    g_array_append_vals (some, MATCH (i * matches->len / count), 1);
  if (!search (model, some, rect, matrix))
    return FALSE;
  *matrix = polish (model, matches, *matrix, 6);
  return acuity_matrix_is_plausible (matrix, rect);
}

/* An orientation is a gradient's, so it is the edge across it that the map carries along. */
static gboolean
agrees_in_shape (const AcuityMatch *match, const AcuityMatrix *matrix)
{
  AcuityPoint edge = acuity_matrix_turn (
      matrix, match->from, (AcuityPoint){ -sinf (match->from_angle), cosf (match->from_angle) });
  double along = edge.y * cosf (match->to_angle) - edge.x * sinf (match->to_angle);
  double growth = match->growth / sqrt (acuity_matrix_area_scale (matrix, match->from));

  return along > cos (MAX_TURN) * sqrt (edge.x * edge.x + edge.y * edge.y) && growth < MAX_GROWTH
         && growth > 1 / MAX_GROWTH;
}

GArray *
acuity_consensus_inliers (const GArray *matches, const AcuityMatrix *matrix)
{
  GArray *inliers = g_array_new (FALSE, FALSE, sizeof (AcuityPair));

  for (guint i = 0; i < matches->len; i++)
    if (miss (MATCH (i), matrix) < MAX_DISTANCE * MAX_DISTANCE
        && agrees_in_shape (MATCH (i), matrix))
      {
        AcuityPair pair = acuity_match_to_pair (MATCH (i), 1);

        g_array_append_val (inliers, pair);
      }
  return inliers;
}
