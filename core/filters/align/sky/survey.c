#include "core/filters/align/sky/survey.h"

#include "core/filters/align/fit.h"
#include "core/filters/align/sky/body.h"
#include "core/filters/align/sky/centroid.h"
#include "core/median.h"
#include "core/parallel.h"

#define BLOCK ACUITY_SKY_BLOCK
#define RIM 2
#define MOST_STARS 1500
#define MOST_IN_BLOCK 6

/* In spreads of the block: a star, and one that no noise can be. */
#define FAINT 5
#define STRONG 10
#define LEAST_SPREAD 5e-4F
/* Around a star, the sky is level to this share of its height. */
#define LEVEL 0.25F
/* A sky has this many bright points for each dark one. Textures have both. */
#define BRIGHT_FOR_DARK 2
#define FEWEST_STRONG 3
/* Most of its stars, or plenty, lie where it is this even. Glints lie on things. */
#define MOTTLE 0.005F
#define OPEN_SHARE 0.55
#define PLENTY 200
/* A block is busy if it is this much rougher, over so many pixels, than those with stars. */
#define BUSY 2.5
#define LAG 4

typedef struct
{
  AcuityStar stars[MOST_IN_BLOCK];
  int count, bright, dark;
} Finds;

typedef struct
{
  const AcuityStudy *study;
  int columns;
  AcuitySkyBlock *blocks;
  Finds *finds;
  double *roughness;
} Survey;

typedef float Smoothed[BLOCK + 2 * RIM][BLOCK + 2 * RIM];

/* NaN where it is hidden, or at the edge. */
static inline float
smooth_at (const AcuityStudy *study, int x, int y)
{
  const ptrdiff_t pitch = study->width;
  const float *at;
  float sum;

  if (x < 1 || y < 1 || x >= study->width - 1 || y >= study->height - 1)
    return NAN;
  at = study->grey + y * pitch + x;
  sum = (at[-pitch - 1] + at[-pitch + 1] + at[pitch - 1] + at[pitch + 1])
        + 2 * (at[-pitch] + at[-1] + at[1] + at[pitch]) + 4 * at[0];
  return acuity_is_finite (sum) ? sum / 16 : NAN;
}

static AcuitySkyBlock
describe (Smoothed values)
{
  double samples[(BLOCK / 3 + 1) * (BLOCK / 3 + 1)];
  AcuitySkyBlock block = { NAN, NAN, -INFINITY };
  int count = 0;

  for (int y = RIM; y < RIM + BLOCK; y++)
    for (int x = RIM; x < RIM + BLOCK; x++)
      block.peak = values[y][x] > block.peak ? values[y][x] : block.peak;
  for (int y = RIM; y < RIM + BLOCK; y += 3)
    for (int x = RIM; x < RIM + BLOCK; x += 3)
      if (!isnan (values[y][x]))
        samples[count++] = values[y][x];
  if (count < BLOCK / 2)
    return block;
  block.level = (float)acuity_median (samples, count);
  for (int i = 0; i < count; i++)
    samples[i] = fabs (samples[i] - block.level);
  block.spread = fmaxf (1.48F * (float)acuity_median (samples, count), LEAST_SPREAD);
  return block;
}

/* Of equal values, the first. */
static gboolean
is_extreme (Smoothed values, int x, int y, float sign)
{
  for (int j = -RIM; j <= RIM; j++)
    for (int i = -RIM; i <= RIM; i++)
      {
        const float rise = sign * (values[y + j][x + i] - values[y][x]);

        if (!(rise < 0 || (rise == 0 && j * BLOCK + i >= 0)))
          return FALSE;
      }
  return TRUE;
}

/* The radius of a ring around the point that lies at the block's level, or 0. A neighbouring star
 * may touch it. */
static int
find_clearing (const AcuityStudy *study, int x, int y, float height, AcuitySkyBlock block)
{
  static const float cosines[16] = { 1,  0.92F,  0.71F,  0.38F,  0, -0.38F, -0.71F, -0.92F,
                                     -1, -0.92F, -0.71F, -0.38F, 0, 0.38F,  0.71F,  0.92F };
  const float tolerance = LEVEL * fabsf (height) + 2 * block.spread;

  for (int radius = 4; radius <= 9; radius += radius / 2)
    {
      int off = 0;

      for (int k = 0; k < 16; k++)
        off += fabsf (smooth_at (study, x + (int)lrintf (radius * cosines[k]),
                                 y + (int)lrintf (radius * cosines[(k + 4) % 16]))
                      - block.level)
               > tolerance;
      if (off < 2)
        return radius;
    }
  return 0;
}

static void
keep (Finds *finds, AcuityStar star)
{
  int place = finds->count;

  for (int i = 0; finds->count == MOST_IN_BLOCK && i < MOST_IN_BLOCK; i++)
    if (finds->stars[i].flux < (place < MOST_IN_BLOCK ? finds->stars[place].flux : star.flux))
      place = i;
  if (place < MOST_IN_BLOCK)
    finds->stars[place] = star;
  finds->count = MIN (finds->count + 1, MOST_IN_BLOCK);
}

static void
survey_block (const Survey *survey, int index)
{
  const AcuityStudy *study = survey->study;
  const int left = index % survey->columns * BLOCK - RIM;
  const int top = index / survey->columns * BLOCK - RIM;
  Finds *finds = &survey->finds[index];
  AcuitySkyBlock block;
  Smoothed values;

  for (int y = 0; y < BLOCK + 2 * RIM; y++)
    for (int x = 0; x < BLOCK + 2 * RIM; x++)
      values[y][x] = smooth_at (study, left + x, top + y);
  block = survey->blocks[index] = describe (values);
  for (int y = RIM; y < RIM + BLOCK; y++)
    for (int x = RIM; x < RIM + BLOCK; x++)
      {
        const float height = values[y][x] - block.level;
        int radius;

        if (!(height > FAINT * block.spread || height < -STRONG * block.spread)
            || !is_extreme (values, x, y, copysignf (1, height))
            || !(radius = find_clearing (study, left + x, top + y, height, block)))
          continue;
        finds->dark += height < 0;
        finds->bright += height > STRONG * block.spread;
        if (height > 0)
          keep (finds,
                (AcuityStar){ { (left + x + 0.5) * study->step, (top + y + 0.5) * study->step },
                              height,
                              .radius = radius * study->step });
      }
}

static void
survey_blocks (int start, int end, gpointer data)
{
  for (int index = start; index < end; index++)
    survey_block (data, index);
}

static int
brighter_first (gconstpointer a, gconstpointer b)
{
  const float first = ((const AcuityStar *)a)->flux;
  const float second = ((const AcuityStar *)b)->flux;

  return (first < second) - (first > second);
}

/* Whether its level lies between those of the blocks on either side, as far as it has any. */
static gboolean
is_open_sky (const Survey *survey, int index, int count)
{
  const AcuitySkyBlock *own = &survey->blocks[index];
  const int column = index % survey->columns;
  const int steps[2]
      = { column > 0 && column < survey->columns - 1,
          index >= survey->columns && index + survey->columns < count ? survey->columns : 0 };

  for (int k = 0; k < 2; k++)
    if (fabsf (own->level - (own[-steps[k]].level + own[steps[k]].level) / 2)
        > own->spread / 2 + MOTTLE)
      return FALSE;
  return TRUE;
}

static void
list_stars (const Survey *survey, int count, int threads, GArray *stars)
{
  int bright = 0;
  int dark = 0;
  guint in_open = 0;

  for (const Finds *finds = survey->finds; finds < survey->finds + count; finds++)
    {
      g_array_append_vals (stars, finds->stars, finds->count);
      bright += finds->bright;
      dark += finds->dark;
      in_open += is_open_sky (survey, (int)(finds - survey->finds), count) ? finds->count : 0;
    }
  if (in_open < MIN (OPEN_SHARE * stars->len, PLENTY)
      || bright < FEWEST_STRONG + BRIGHT_FOR_DARK * dark || stars->len < ACUITY_FEWEST_STARS)
    g_array_set_size (stars, 0);
  g_array_sort (stars, brighter_first);
  g_array_set_size (stars, MIN (stars->len, MOST_STARS));
  acuity_stars_centre (survey->study, stars, threads);
  g_array_sort (stars, brighter_first);
}

/* No point of light raises all four. */
static float
floor_at (const AcuityStudy *study, int x, int y)
{
  return fminf (fminf (smooth_at (study, x - 2, y - 2), smooth_at (study, x + 2, y - 2)),
                fminf (smooth_at (study, x - 2, y + 2), smooth_at (study, x + 2, y + 2)));
}

static float
curvature_at (const AcuityStudy *study, int x, int y)
{
  return fabsf (floor_at (study, x - LAG, y) + floor_at (study, x + LAG, y)
                + floor_at (study, x, y - LAG) + floor_at (study, x, y + LAG)
                - 4 * floor_at (study, x, y));
}

/* The upper quartile of a block's curvatures, to which neither points nor slopes add. */
static void
measure_roughness (int start, int end, gpointer data)
{
  const Survey *survey = data;
  const AcuityStudy *study = survey->study;

  for (int index = start; index < end; index++)
    {
      /* The samples are followed by half as many infinities, which makes the median that quartile.
       */
      double samples[3 * (BLOCK / LAG) * (BLOCK / LAG) / 2] = { 0 };

      for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
        {
          const int x = index % survey->columns * BLOCK + (int)i % (BLOCK / LAG) * LAG;
          const int y = index / survey->columns * BLOCK + (int)i / (BLOCK / LAG) * LAG;

          samples[i] = (int)i >= (BLOCK / LAG) * (BLOCK / LAG)
                           ? INFINITY
                           : fmaxf (curvature_at (study, x, y), 4 * LEAST_SPREAD);
        }
      survey->roughness[index] = acuity_median (samples, G_N_ELEMENTS (samples));
    }
}

static void
mark_busy (Survey *survey, int count, int threads, guint8 *is_busy)
{
  g_autofree double *roughness = g_new (double, 2L * count);
  int starry = 0;
  double usual;

  survey->roughness = roughness;
  acuity_parallel (MIN (threads, count / 64), count, measure_roughness, survey);
  for (int i = 0; i < count; i++)
    if (survey->finds[i].count > 0)
      roughness[count + starry++] = roughness[i];
  usual = acuity_median (roughness + count, starry);
  for (int i = 0; i < count; i++)
    is_busy[i] = roughness[i] > BUSY * usual;
}

double
acuity_sky_busy_share (const AcuityStudy *study, const GArray *pairs)
{
  int count = 0;

  for (guint i = 0; i < pairs->len; i++)
    {
      const AcuityPoint at = g_array_index (pairs, AcuityPair, i).from;
      const int x = CLAMP ((int)at.x / study->step, 0, study->width - 1) / BLOCK;
      const int y = CLAMP ((int)at.y / study->step, 0, study->height - 1) / BLOCK;

      count += study->sky->is_busy[y * acuity_divide_up (study->width, BLOCK) + x];
    }
  return (double)count / MAX (pairs->len, 1);
}

AcuitySky *
acuity_sky_survey (const AcuityStudy *study, int threads)
{
  const int columns = acuity_divide_up (study->width, BLOCK);
  const int count = columns * acuity_divide_up (study->height, BLOCK);
  g_autofree AcuitySkyBlock *blocks = g_new (AcuitySkyBlock, count);
  g_autofree Finds *finds = g_new0 (Finds, count);
  g_autoptr (GArray) stars = g_array_new (FALSE, FALSE, sizeof (AcuityStar));
  Survey survey = { study, columns, blocks, finds };
  AcuitySky *sky;

  acuity_parallel (MIN (threads, count / 32), count, survey_blocks, &survey);
  list_stars (&survey, count, threads, stars);
  sky = g_malloc0 (sizeof *sky + stars->len * sizeof (AcuityStar) + count);
  sky->is_busy = (guint8 *)(sky->stars + stars->len);
  if (stars->len > 0)
    mark_busy (&survey, count, threads, sky->is_busy);
  for (sky->count = 0; sky->count < (int)stars->len; sky->count++)
    sky->stars[sky->count] = g_array_index (stars, AcuityStar, sky->count);
  acuity_body_find (study, blocks, sky);
  return sky;
}
