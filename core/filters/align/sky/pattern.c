/* Triangles of neighbouring bright stars keep their shape (Groth, 1986). Each pair of like ones
 * proposes a map, which the other stars judge. */
#include "core/filters/align/sky/pattern.h"

#include "core/filters/align/fit.h"

#define MOST_STARS 60
#define NEIGHBOURS 5
#define SHAPE_TOLERANCE 0.025
/* A wide lens bends the pattern by this share of the distance from the triangle. */
#define BEND 0.015
#define MOST_SCALE 4.0

/* From the ends of its longest side, which count as (0, 0) and (1, 0). */
typedef struct
{
  AcuityPoint ends[2], apex;
} Triangle;

typedef struct
{
  AcuityMatrix matrix;
  AcuityPoint origin;
  double score;
} Guess;

static void
add_triangle (GArray *triangles, const AcuityPoint corners[3])
{
  Triangle triangle;
  AcuityPoint base, apex;
  double length = 0;
  int first = 0;

  for (int i = 0; i < 3; i++)
    if (acuity_squared_distance (corners[i], corners[(i + 1) % 3]) > length)
      {
        first = i;
        length = acuity_squared_distance (corners[i], corners[(i + 1) % 3]);
      }
  triangle = (Triangle){ { corners[first], corners[(first + 1) % 3] } };
  base = (AcuityPoint){ triangle.ends[1].x - corners[first].x,
                        triangle.ends[1].y - corners[first].y };
  apex = (AcuityPoint){ corners[(first + 2) % 3].x - corners[first].x,
                        corners[(first + 2) % 3].y - corners[first].y };
  triangle.apex = (AcuityPoint){ (base.x * apex.x + base.y * apex.y) / length,
                                 (base.x * apex.y - base.y * apex.x) / length };
  if (triangle.apex.y < 0)
    triangle = (Triangle){ { triangle.ends[1], triangle.ends[0] },
                           { 1 - triangle.apex.x, -triangle.apex.y } };
  g_array_append_val (triangles, triangle);
}

static GArray *
list_triangles (AcuityStarList list)
{
  GArray *triangles = g_array_new (FALSE, FALSE, sizeof (Triangle));

  for (const AcuityStar *star = list.stars; star < list.stars + list.count; star++)
    {
      AcuityPoint near[NEIGHBOURS] = { { 0 } };
      double last = 0;

      for (int n = 0; n < MIN (NEIGHBOURS, list.count - 1); n++)
        {
          double least = INFINITY;

          for (const AcuityStar *other = list.stars; other < list.stars + list.count; other++)
            {
              const double distance = acuity_squared_distance (star->at, other->at);

              if (distance > last && distance < least)
                {
                  least = distance;
                  near[n] = other->at;
                }
            }
          if (isinf (last = least))
            break;
          for (int k = 0; k < n; k++)
            add_triangle (triangles, (AcuityPoint[]){ star->at, near[k], near[n] });
        }
    }
  return triangles;
}

static double
score (const AcuityStarList lists[2], const Guess *guess, double tolerance)
{
  double sum = 0;

  for (int i = 0; i < lists[0].count; i++)
    {
      const AcuityPoint own = lists[0].stars[i].at;
      const AcuityPoint at = acuity_matrix_apply (&guess->matrix, own);
      const double most
          = tolerance * tolerance + BEND * BEND * acuity_squared_distance (own, guess->origin);
      double least = most;

      for (int k = 0; k < lists[1].count; k++)
        least = MIN (least, acuity_squared_distance (at, lists[1].stars[k].at));
      sum += 1 - sqrt (least / most);
    }
  return sum;
}

/* It takes the place of one that is nearly the same, or else of the worst. */
static void
offer (Guess best[ACUITY_MOST_GUESSES], const Guess *guess, AcuityRect rect)
{
  int place = 0;

  while (place < ACUITY_MOST_GUESSES - 1 && best[place].score > 0
         && acuity_matrix_distance (&best[place].matrix, &guess->matrix, rect)
                > BEND * hypot (rect.width, rect.height))
    place++;
  if (guess->score <= best[place].score)
    return;
  for (; place > 0 && best[place - 1].score < guess->score; place--)
    best[place] = best[place - 1];
  best[place] = *guess;
}

int
acuity_pattern_guess (const AcuityStarList lists[2], AcuityRect rect, double tolerance,
                      AcuityMatrix guesses[ACUITY_MOST_GUESSES])
{
  const AcuityStarList bright[2] = { { lists[0].stars, MIN (lists[0].count, MOST_STARS) },
                                     { lists[1].stars, MIN (lists[1].count, MOST_STARS) } };
  g_autoptr (GArray) ours = list_triangles (bright[0]);
  g_autoptr (GArray) theirs = list_triangles (bright[1]);
  Guess best[ACUITY_MOST_GUESSES] = { 0 };
  int count = 0;

  for (guint i = 0; i < ours->len; i++)
    for (guint k = 0; k < theirs->len; k++)
      {
        const Triangle *a = &g_array_index (ours, Triangle, i);
        const Triangle *b = &g_array_index (theirs, Triangle, k);
        Guess guess;

        if (acuity_squared_distance (a->apex, b->apex) > SHAPE_TOLERANCE * SHAPE_TOLERANCE)
          continue;
        guess.matrix = acuity_fit_sample (
            ACUITY_MODEL_SIMILARITY,
            (AcuityPair[]){ { a->ends[0], b->ends[0] }, { a->ends[1], b->ends[1] } });
        guess.origin = a->ends[0];
        if (fabs (log (acuity_matrix_area_scale (&guess.matrix, guess.origin)))
            > 2 * log (MOST_SCALE))
          continue;
        guess.score = score (bright, &guess, tolerance);
        offer (best, &guess, rect);
      }
  for (; count < ACUITY_MOST_GUESSES && best[count].score > 3; count++)
    guesses[count] = best[count].matrix;
  return count;
}
