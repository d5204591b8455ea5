/* A hot pixel can look just like a star, but it stays where it is. So the pattern is first sought
 * among the points that have moved, and only then among all that are not shaped like hot pixels. */
#include "core/filters/align/sky/stars.h"

#include "core/filters/align/sky/bend.h"
#include "core/filters/align/sky/pattern.h"
#include "core/median.h"

/* In pixels. Demosaicing makes a hot pixel up to this wide, and leaves it at its pixel's centre. */
#define STILL 0.4
#define HOT_WIDTH 0.9
#define HOT_OFFSET 0.15
/* For each hot pixel, this many clumps of them may look like stars. */
#define CLUMPS 0.15
/* Still points that are this much narrower than the others are no stars. */
#define NARROWER 0.8

/* A star's partner lies within so many pixels, or this share of the diagonal. */
#define TOLERANCE 3.0
#define TOLERANCE_SHARE 0.002
#define ROUNDS 8
#define OUTLIER 25.0 /* A squared miss, in the pair's variances. */
#define OVER_CHANCE 4
#define AMBIGUOUS 0.6 /* A second map with this share of the inliers: a regular pattern. */

#define PAIRS(array) ((AcuityPair *)(gpointer)(array)->data)

typedef enum
{
  MOVED,
  STIRRED,
  ALL_BUT_HOT,
} Choice;

typedef struct
{
  AcuityStarList lists[2];
  AcuityRect rects[2];
  double tolerance;
} Skies;

typedef struct
{
  AcuityMatrix matrix;
  AcuityBend bend;
  GArray *pairs;
  double scatter; /* The usual squared miss, in the pairs' variances. */
  double sharpness, share;
} Fit;

static void
fit_clear (Fit *fit)
{
  g_clear_pointer (&fit->pairs, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fit, fit_clear)

/* Within `radius`, or NULL. */
static const AcuityStar *
nearest (AcuityStarList list, AcuityPoint at, double radius)
{
  const AcuityStar *best = NULL;
  double least = radius * radius;

  for (const AcuityStar *star = list.stars; star < list.stars + list.count; star++)
    if (fabs (star->at.x - at.x) < radius && acuity_squared_distance (star->at, at) < least)
      {
        least = acuity_squared_distance (star->at, at);
        best = star;
      }
  return best;
}

/* ---- From a guess to all stars ---- */

/* Where the star should be. */
static AcuityPoint
predict (const Fit *fit, AcuityPoint from)
{
  const AcuityPoint at = acuity_matrix_apply (&fit->matrix, from);
  AcuityPoint bend = acuity_bend_at (&fit->bend, at);

  bend = acuity_bend_at (&fit->bend, (AcuityPoint){ at.x - bend.x, at.y - bend.y });
  return (AcuityPoint){ at.x - bend.x, at.y - bend.y };
}

static double
miss (const Fit *fit, const AcuityPair *pair)
{
  return pair->weight.xx * acuity_squared_distance (predict (fit, pair->from), pair->to);
}

static void
pair_up (const Skies *skies, Fit *fit, double tolerance)
{
  const AcuityStarList from = skies->lists[0];
  g_autofree double *ratios = g_new (double, from.count);

  g_array_set_size (fit->pairs, 0);
  for (const AcuityStar *star = from.stars; star < from.stars + from.count; star++)
    {
      const AcuityStar *other = nearest (skies->lists[1], predict (fit, star->at), tolerance);
      double weight;

      if (!other)
        continue;
      weight = 1 / (star->variance + other->variance);
      ratios[fit->pairs->len] = other->width / star->width;
      g_array_append_vals (fit->pairs, &(AcuityPair){ star->at, other->at, { weight, 0, weight } },
                           1);
    }
  if (fit->pairs->len > 0)
    fit->sharpness = log (acuity_median (ratios, MIN ((int)fit->pairs->len, 100)));
}

/* The pairs, with less weight where they miss by more than is usual. */
static AcuityPair *
trust (Fit *fit)
{
  const int count = (int)fit->pairs->len;
  AcuityPair *pairs = g_memdup2 (fit->pairs->data, count * sizeof *pairs);
  g_autofree double *misses = g_new (double, 2L * count);

  for (int i = 0; i < count; i++)
    misses[i] = misses[count + i] = miss (fit, &pairs[i]);
  fit->scatter = fmax (acuity_median (misses + count, count) / (2 * G_LN2), 1);
  for (int i = 0; i < count; i++)
    {
      pairs[i].weight.xx /= pow (1 + misses[i] / (OUTLIER * fit->scatter), 2);
      pairs[i].weight.yy = pairs[i].weight.xx;
    }
  return pairs;
}

static void
improve (AcuityModel model, Fit *fit, gboolean may_bend)
{
  for (int round = 0; round < 3; round++)
    {
      g_autofree AcuityPair *pairs = trust (fit);

      if (acuity_fit_improve (model, pairs, (int)fit->pairs->len, &fit->matrix) && may_bend
          && (round == 2 || fit->bend.degree > 0))
        fit->bend = acuity_bend_fit (pairs, (int)fit->pairs->len, &fit->matrix);
    }
}

static void
drop_outliers (const Skies *skies, Fit *fit)
{
  const double area = (double)skies->rects[1].width * skies->rects[1].height;
  g_autofree double *squares = g_new (double, fit->pairs->len);
  AcuityPair *pairs = PAIRS (fit->pairs);
  double chance;
  int kept = 0;

  for (guint i = 0; i < fit->pairs->len; i++)
    if (miss (fit, &pairs[i]) < OUTLIER * fit->scatter)
      {
        squares[kept] = miss (fit, &pairs[i]) / pairs[i].weight.xx;
        pairs[kept++] = pairs[i];
      }
  /* So many would lie as near as half of them do, with any map. */
  chance = kept ? G_PI * acuity_median (squares, kept) / area * skies->lists[0].count
                      * skies->lists[1].count
                : 0;
  g_array_set_size (fit->pairs,
                    kept >= ACUITY_FEWEST_STARS + 2 * OVER_CHANCE * chance
                            && acuity_median (squares, kept) < pow (skies->tolerance / 4, 2)
                        ? kept
                        : 0);
}

/* It has no pairs where the guess was wrong. */
static Fit
grow (const Skies *skies, AcuityMatrix guess)
{
  Fit fit = { guess, .pairs = g_array_new (FALSE, FALSE, sizeof (AcuityPair)) };

  for (int round = 0; round < ROUNDS; round++)
    {
      pair_up (skies, &fit, skies->tolerance * (round < 2 ? 2 : 1));
      if (fit.pairs->len < 4 || !acuity_matrix_is_plausible (&fit.matrix, skies->rects[0]))
        {
          g_array_set_size (fit.pairs, 0);
          return fit;
        }
      improve (fit.pairs->len >= 12 && round > 0 ? ACUITY_MODEL_HOMOGRAPHY
                                                 : ACUITY_MODEL_SIMILARITY,
               &fit, round >= 3);
    }
  drop_outliers (skies, &fit);
  return fit;
}

static Fit
search (const Skies *skies)
{
  AcuityMatrix guesses[ACUITY_MOST_GUESSES];
  const int count = acuity_pattern_guess (skies->lists, skies->rects[0], skies->tolerance, guesses);
  Fit best = { .pairs = g_array_new (FALSE, FALSE, sizeof (AcuityPair)) };
  guint rival = 0;

  for (int i = 0; i < count; i++)
    {
      g_auto (Fit) fit = grow (skies, guesses[i]);
      const AcuityPair *some = fit.pairs->len > 0 ? PAIRS (fit.pairs) + fit.pairs->len / 2 : NULL;

      if (some && best.pairs->len > 0
          && acuity_squared_distance (predict (&best, some->from), some->to)
                 > pow (4 * skies->tolerance, 2))
        rival = MAX (rival, MIN (fit.pairs->len, best.pairs->len));
      if (fit.pairs->len > best.pairs->len)
        {
          const Fit worse = best;

          best = fit;
          fit = worse;
        }
    }
  if (rival > AMBIGUOUS * best.pairs->len)
    g_array_set_size (best.pairs, 0);
  best.share = best.pairs->len / fmax (MIN (skies->lists[0].count, skies->lists[1].count), 1);
  return best;
}

/* ---- Hot pixels ---- */

static gboolean
looks_hot (const AcuityStar *star)
{
  return star->width < HOT_WIDTH
         && hypot (star->at.x - floor (star->at.x) - 0.5, star->at.y - floor (star->at.y) - 0.5)
                < HOT_OFFSET + 2 * sqrtf (star->variance);
}

static gboolean
is_still (const AcuityStar *star, const AcuitySky *other, double tolerance)
{
  return nearest ((AcuityStarList){ other->stars, other->count }, star->at,
                  tolerance + 3.5 * sqrtf (star->variance))
         != NULL;
}

static gboolean
takes_part (const AcuityStar *star, const AcuitySky *other, Choice choice)
{
  return !is_still (star, other, STILL)
         || (choice != MOVED && !looks_hot (star)
             && (choice == ALL_BUT_HOT || !is_still (star, other, 0)));
}

static Fit
search_among (const AcuityStudy *const studies[2], Choice choice)
{
  g_autofree AcuityStar *stars
      = g_new (AcuityStar, studies[0]->sky->count + studies[1]->sky->count);
  Skies skies = { .rects = { studies[0]->rect, studies[1]->rect } };
  AcuityStar *next = stars;

  skies.tolerance
      = fmax (TOLERANCE, TOLERANCE_SHARE * hypot (skies.rects[1].width, skies.rects[1].height));
  for (int side = 0; side < 2; side++)
    {
      const AcuitySky *sky = studies[side]->sky;

      skies.lists[side].stars = next;
      for (const AcuityStar *star = sky->stars; star < sky->stars + sky->count; star++)
        if (takes_part (star, studies[1 - side]->sky, choice))
          *next++ = *star;
      skies.lists[side].count = (int)(next - skies.lists[side].stars);
    }
  return search (&skies);
}

/* Of the sky at its usual star, in that star's errors and in pixels. */
static gboolean
has_moved (const Fit *fit, double errors, double pixels)
{
  const AcuityPair *pairs = PAIRS (fit->pairs);
  guint count = 0;

  for (guint i = 0; i < fit->pairs->len; i++)
    count += acuity_squared_distance (predict (fit, pairs[i].from), pairs[i].from)
             > fmax (errors * errors * fit->scatter / pairs[i].weight.xx, pixels * pixels);
  return 2 * count > fit->pairs->len;
}

/* Whether points that stand still are more than what clouds have left: the hot pixels. */
static gboolean
are_stars (const Fit *fit, const AcuitySky *sky, const AcuitySky *other)
{
  g_autofree double *still = g_new (double, sky->count);
  g_autofree double *strays = g_new (double, sky->count);
  int n_hot = 0;
  int n_still = 0;
  int n_strays = 0;

  for (const AcuityStar *star = sky->stars; star < sky->stars + sky->count; star++)
    if (!is_still (star, other, STILL))
      strays[n_strays++] = star->width;
    else if (looks_hot (star))
      n_hot++;
    else
      still[n_still++] = star->width;
  return fit->pairs->len > CLUMPS * n_hot
         && (n_still == 0 || n_strays < ACUITY_FEWEST_STARS
             || acuity_median (still, n_still) > NARROWER * acuity_median (strays, n_strays));
}

/* Where the sky has hardly moved, a choice by motion keeps just the stars that err one way. */
static Fit
search_past_hot_pixels (const AcuityStudy *const studies[2])
{
  Fit fit = search_among (studies, MOVED);

  if (has_moved (&fit, 0, 2 * STILL))
    return fit;
  fit_clear (&fit);
  fit = search_among (studies, STIRRED);
  if (has_moved (&fit, 2.5, 0))
    return fit;
  fit_clear (&fit);
  fit = search_among (studies, ALL_BUT_HOT);
  if (!has_moved (&fit, 1.5, 0)
      && !(are_stars (&fit, studies[0]->sky, studies[1]->sky)
           && are_stars (&fit, studies[1]->sky, studies[0]->sky)))
    g_array_set_size (fit.pairs, 0);
  return fit;
}

/* ---- The model ---- */

/* By Schwarz's criterion. Thirty stars pin a turn down far better than a perspective. */
static AcuityMatrix
choose_model (AcuityModel freest, const Fit *free, AcuityRect rect)
{
  const AcuityPair *pairs = PAIRS (free->pairs);
  const int count = (int)free->pairs->len;
  Fit fit = { acuity_matrix_shift (pairs->to.x - pairs->from.x, pairs->to.y - pairs->from.y),
              .pairs = free->pairs };
  AcuityMatrix best = fit.matrix;
  double least = INFINITY;

  for (int model = ACUITY_MODEL_TRANSLATION; model >= (int)freest; model--)
    {
      double cost = 1.5 * acuity_fit_freedom (model) * log (2.0 * count);

      if (model == ACUITY_MODEL_RIGID)
        fit.matrix = acuity_fit_sample (model, (AcuityPair[]){ pairs[0], pairs[count - 1] });
      for (int round = 0; round < 3; round++)
        improve (model, &fit, FALSE);
      for (int i = 0; i < count; i++)
        cost += OUTLIER * log1p (miss (&fit, &pairs[i]) / (OUTLIER * free->scatter));
      if (cost < least && acuity_matrix_is_plausible (&fit.matrix, rect))
        {
          least = cost;
          best = fit.matrix;
        }
    }
  return best;
}

AcuityLink
acuity_stars_link (AcuityModel model, const AcuityStudy *from, const AcuityStudy *to, double *share)
{
  g_auto (Fit) fit = search_past_hot_pixels ((const AcuityStudy *[]){ from, to });

  *share = fit.share;
  if (fit.pairs->len == 0)
    return (AcuityLink){ ACUITY_VERDICT_UNRELATED };
  return (AcuityLink){ ACUITY_VERDICT_ALIGNED,     choose_model (model, &fit, from->rect),
                       g_array_ref (fit.pairs),    .is_refined = TRUE,
                       .sharpness = fit.sharpness, .basis = ACUITY_BY_STARS };
}
