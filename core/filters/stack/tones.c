/* Matching the histograms gives a first curve, whatever has moved. The pairs that lie near it give
 * a better one, and so on. A curve is a gain that changes smoothly with the tone, and much the same
 * for all colours: any wiggle would show as false colour in what is remade with it. */
#include "core/filters/stack/tones.h"

#include "core/median.h"

#define STEPS ACUITY_STACK_STEPS
#define BINS 48
#define MOST_SAMPLES 1024
#define BLACK 0.015F
#define WHITE 0.97F

typedef struct
{
  double sums[2];
  int count;
} Point;

typedef struct
{
  int color;
  float tone;  /* In the first picture. */
  float place; /* Between the tones of both. */
  float stops, weight;
} Knot;

typedef struct
{
  Knot all[3 * BINS];
  int count;
} Knots;

void
acuity_stack_table_init (AcuityStackTable table, float steps_a_unit)
{
  for (int i = 0; i <= STEPS; i++)
    table[i] = (float)i / steps_a_unit;
}

float
acuity_stack_table_at (const AcuityStackTable table, float steps_a_unit, float tone)
{
  const float at = tone * steps_a_unit;
  const int step = (int)CLAMP (at, 0, STEPS - 1);

  return table[step] + (at - (float)step) * (table[step + 1] - table[step]);
}

static gboolean
is_unclipped (const AcuityStackPairs *pairs, int i)
{
  const float first = pairs->tones[0][i];
  const float second = pairs->tones[1][i];

  return first > BLACK && second > BLACK && first < WHITE * pairs->whites[0]
         && second < WHITE * pairs->whites[1];
}

static int
bin_of (float tone, float steps_a_unit)
{
  return (int)CLAMP (tone * steps_a_unit * ((float)BINS / STEPS), 0, BINS - 1);
}

/* ---- The first curve ---- */

static void
match_histograms (const AcuityStackPairs *pairs, float steps_a_unit, AcuityStackTable table)
{
  int counts[2][STEPS + 1] = { { 0 } };
  int under[2] = { 0, 0 };
  int other = 0;

  for (int side = 0; side < 2; side++)
    for (int i = 0; i < pairs->count; i++)
      counts[side][(int)CLAMP (pairs->tones[side][i] * steps_a_unit + 0.5F, 0, STEPS)]++;
  for (int step = 0; step <= STEPS; under[0] += counts[0][step++])
    {
      const float rank = MIN ((float)under[0] + 0.5F * (float)counts[0][step], pairs->count - 0.5F);

      while ((float)(under[1] + counts[1][other]) <= rank)
        under[1] += counts[1][other++];
      table[step] = ((float)other - 0.5F + (rank - (float)under[1]) / (float)counts[1][other])
                    / steps_a_unit;
    }
}

/* ---- Better ones ---- */

static float
miss_of (const AcuityStackPairs *pairs, int i, float steps_a_unit, const AcuityStackTable table)
{
  return fabsf (pairs->tones[1][i]
                - acuity_stack_table_at (table, steps_a_unit, pairs->tones[0][i]));
}

static float
usual_miss (const AcuityStackPairs *pairs, float steps_a_unit, const AcuityStackTable table)
{
  double misses[MOST_SAMPLES];
  int count = 0;

  for (int i = 0; i < pairs->count; i += acuity_divide_up (pairs->count, MOST_SAMPLES))
    if (is_unclipped (pairs, i))
      misses[count++] = miss_of (pairs, i, steps_a_unit, table);
  return count > 0 ? (float)acuity_median (misses, count) : 0;
}

/* Sums the pairs near the curve, in steps along it. A tone that mostly lies off the curve belongs
 * to something that moved, and its few pairs that fit do so by chance. */
static void
gather (const AcuityStackPairs *pairs, float steps_a_unit, const AcuityStackTable table,
        float tolerance, Point points[BINS])
{
  int votes[2][BINS] = { { 0 } };

  for (int round = 0; round < 2; round++)
    for (int i = 0; i < pairs->count; i++)
      if (is_unclipped (pairs, i))
        {
          const float first = pairs->tones[0][i];
          const float second = pairs->tones[1][i];
          const gboolean fits = miss_of (pairs, i, steps_a_unit, table) <= tolerance;
          int *own[] = { &votes[0][bin_of (first, steps_a_unit)],
                         &votes[1][bin_of (second, steps_a_unit)] };
          Point *point = &points[bin_of (0.5F * (first + second), steps_a_unit)];

          if (round == 0)
            {
              *own[0] += fits ? 2 : -1;
              *own[1] += fits ? 2 : -1;
            }
          else if (fits && *own[0] > 0 && *own[1] > 0)
            *point
                = (Point){ { point->sums[0] + first, point->sums[1] + second }, point->count + 1 };
        }
}

static float
to_light (float tone)
{
  return tone < 0.04045F ? tone / 12.92F : powf ((tone + 0.055F) / 1.055F, 2.4F);
}

/* Under the usual tone curve. */
static float
raise_by (float tone, float stops)
{
  const float light = to_light (tone) * exp2f (stops);

  return light < 0.0031308F ? 12.92F * light : 1.055F * powf (light, 1 / 2.4F) - 0.055F;
}

/* Each is the mean of enough pairs. */
static void
add_knots (const Point points[BINS], int color, Knots *knots)
{
  Point open = { { 0 } };

  for (const Point *point = points; point < points + BINS; point++)
    {
      float means[2];

      open = (Point){ { open.sums[0] + point->sums[0], open.sums[1] + point->sums[1] },
                      open.count + point->count };
      if (open.count < ACUITY_STACK_FEWEST_PAIRS)
        continue;
      for (int side = 0; side < 2; side++)
        means[side] = (float)(open.sums[side] / open.count);
      knots->all[knots->count++]
          = (Knot){ color, means[0], 0, log2f (to_light (means[1]) / to_light (means[0])),
                    sqrtf ((float)open.count) };
      open = (Point){ { 0 } };
    }
}

/* A line through the knots near a place, of one colour or with -1 of all. Past the last it is
 * level.
 */
static float
stops_at (const Knots *knots, int color, float place, float width)
{
  double sums[5] = { 0 };
  float low = INFINITY;
  float high = -INFINITY;

  for (const Knot *knot = knots->all; knot < knots->all + knots->count; knot++)
    if (color < 0 || knot->color == color)
      {
        low = MIN (low, knot->place);
        high = MAX (high, knot->place);
      }
  if (low > high)
    return 0;
  place = CLAMP (place, low, high);
  for (const Knot *knot = knots->all; knot < knots->all + knots->count; knot++)
    if (color < 0 || knot->color == color)
      {
        const double away = (knot->place - place) / width;
        const double bell = 1 / (1 + away * away / 6);
        const double weight = knot->weight * bell * bell * bell * bell;

        sums[0] += weight;
        sums[1] += weight * away;
        sums[2] += weight * (away * away + 0.02);
        sums[3] += weight * knot->stops;
        sums[4] += weight * away * knot->stops;
      }
  return (float)((sums[2] * sums[3] - sums[1] * sums[4]) / (sums[0] * sums[2] - sums[1] * sums[1]));
}

static void
draw (Knots *knots, const AcuityStackPairs *pairs, int colors, float width, AcuityStackLink *link)
{
  const float usual = stops_at (knots, -1, 0, 1);
  float common[BINS + 1];
  float places[BINS + 1];
  Knots rest;

  for (Knot *knot = knots->all; knot < knots->all + knots->count; knot++)
    knot->place = 0.5F * (knot->tone + raise_by (knot->tone, usual));
  rest = *knots;
  for (Knot *knot = rest.all; knot < rest.all + rest.count; knot++)
    knot->stops -= stops_at (knots, -1, knot->place, width);
  /* Closer together in the darks, which a lighter picture spreads out. */
  for (int i = 0; i <= BINS; i++)
    {
      const float tone = (float)(i * i) / (BINS * BINS) * STEPS / link->steps_a_unit;

      places[i] = 0.5F * (tone + raise_by (tone, usual));
      common[i] = stops_at (knots, -1, places[i], width);
    }
  for (int c = 0; c < colors; c++)
    {
      float *table = link->tables[ACUITY_TABLE_TONES + c];
      float stops[BINS + 1];

      for (int i = 0; i <= BINS; i++)
        stops[i] = common[i] + stops_at (&rest, c, places[i], 4 * width);
      for (int step = 0; step <= STEPS; step++)
        {
          const float at = MIN (sqrtf ((float)step / STEPS) * BINS, BINS - 1e-3F);
          const int i = (int)at;
          const float tone = raise_by ((float)step / link->steps_a_unit,
                                       stops[i] + (at - (float)i) * (stops[i + 1] - stops[i]));

          table[step] = CLAMP (tone, step > 0 ? table[step - 1] : 0, pairs->whites[1]);
        }
    }
}

/* The worse the pairs follow any curve, the stiffer it is. */
void
acuity_stack_fit_tones (const AcuityStackPairs *pairs, int colors, AcuityStackLink *link)
{
  static const float least[] = { 0.04F, 0.025F, 0.01F };
  const float steps_a_unit = link->steps_a_unit;
  gboolean has_knots = FALSE;

  for (int c = 0; c < colors && pairs->count > 0; c++)
    match_histograms (&pairs[c], steps_a_unit, link->tables[ACUITY_TABLE_TONES + c]);
  for (gsize round = 0; round < G_N_ELEMENTS (least); round++)
    {
      Knots knots = { .count = 0 };
      float worst = 0;

      for (int c = 0; c < colors; c++)
        {
          const float *table = link->tables[ACUITY_TABLE_TONES + c];
          const float miss = usual_miss (&pairs[c], steps_a_unit, table);
          Point points[BINS] = { { { 0 } } };

          gather (&pairs[c], steps_a_unit, table, least[round] + 4 * miss, points);
          add_knots (points, c, &knots);
          worst = MAX (worst, miss);
        }
      if (knots.count > 0)
        draw (&knots, pairs, colors, MIN (0.04F + 6 * worst, 0.25F), link);
      has_knots |= knots.count > 0;
    }
  for (int c = 0; c < colors && !has_knots; c++)
    acuity_stack_table_init (link->tables[ACUITY_TABLE_TONES + c], steps_a_unit);
}

/* ---- Exposure ---- */

/* A camera's own curve is nearest to its profile's in the middle tones. So those count if there are
 * any, and otherwise ever wider ranges. */
double
acuity_stack_fit_gain (const AcuityStackPairs *pairs, int color, const AcuityStackLink *link)
{
  static const float ranges[][3]
      = { { 0.12F, 0.85F, 0.03F }, { BLACK, WHITE, 0.05F }, { 1e-4F, INFINITY, INFINITY } };
  const float *light = link->tables[ACUITY_TABLE_LIGHT];
  const float steps_a_unit = link->steps_a_unit;
  double gains[4 * MOST_SAMPLES];
  int count = 0;

  for (gsize r = 0; r < G_N_ELEMENTS (ranges) && count < 4 * ACUITY_STACK_FEWEST_PAIRS; r++)
    {
      count = 0;
      for (int i = 0; i < pairs->count; i += acuity_divide_up (pairs->count, 4 * MOST_SAMPLES))
        {
          const float first = pairs->tones[0][i];
          const float second = pairs->tones[1][i];
          const float *curve = link->tables[ACUITY_TABLE_TONES + color];
          const float foreseen = acuity_stack_table_at (curve, steps_a_unit, first);
          /* The curve is free of the noise. */
          const float other = ranges[r][2] < INFINITY ? foreseen : second;

          if (MIN (first, other) > ranges[r][0] && first < ranges[r][1] * pairs->whites[0]
              && other < ranges[r][1] * pairs->whites[1]
              && fabsf (second - foreseen) < ranges[r][2])
            gains[count++] = acuity_stack_table_at (light, steps_a_unit, other)
                             / MAX (acuity_stack_table_at (light, steps_a_unit, first), 1e-9);
        }
    }
  return count > 0 ? acuity_median (gains, count) : 1;
}
