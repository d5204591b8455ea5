/* A Gaussian in one sweep: a few rows are summed down into a buffer that stays in the cache, and
 * from there across. */
#include "core/lib/sift/cpu-stages.h"

#define ROWS 4
#define DOWN_VECTORS 2
#define ACROSS_VECTORS 4

/* The columns that one sweep takes. */
#define STRIP 1024
/* Room for the widest Gaussian on both sides, and for whole groups of vectors. */
#define APRON (ACUITY_SIFT_MAX_RADIUS + 1 + ACUITY_ROW_GROUP)

typedef float Line[STRIP + 2 * APRON + 16];

typedef struct
{
  const AcuitySiftBlur *blur;
  const AcuitySiftGaussian *gaussian;
  /* The whole kernel between zeros, so that each of the rows finds its weight for any input row. */
  float padded[2 * (ACUITY_SIFT_MAX_RADIUS + ROWS)];
} Sweep;

/* `lines` start at the column `origin`. */
static void
sum_down (const Sweep *sweep, int y, int first, int end, Line *lines, int origin)
{
  const AcuitySiftBlur *blur = sweep->blur;
  int radius = sweep->gaussian->radius;
  gsize pitch = blur->levels.pitch;
  const float *coming = acuity_row (&blur->levels, blur->from, y + radius + ROWS);
  const float *rows[2 * ACUITY_SIFT_MAX_RADIUS + ROWS];

  for (int i = 0; i < 2 * radius + ROWS; i++)
    rows[i] = acuity_row (&blur->levels, blur->from,
                          acuity_sift_reflect (y - radius + i, blur->known.y, blur->known.height));

  for (int x = first - first % (DOWN_VECTORS * ACUITY_LANES); x < end;
       x += DOWN_VECTORS * ACUITY_LANES)
    {
      AcuityVector sums[ROWS][DOWN_VECTORS] = { 0 };

      ACUITY_UNROLL
      for (gsize row = 0; row < ROWS; row++)
        for (int i = 0; i < DOWN_VECTORS * ACUITY_LANES; i += 16)
          __builtin_prefetch (coming + row * pitch + x + i, 0, 2);
      for (int i = 0; i < 2 * radius + ROWS; i++)
        {
          ACUITY_UNROLL
          for (int v = 0; v < DOWN_VECTORS; v++)
            {
              AcuityVector pixels = ((const AcuityVector *)(rows[i] + x))[v];

              ACUITY_IN_REGISTER (pixels);
              ACUITY_UNROLL
              for (int row = 0; row < ROWS; row++)
                sums[row][v] += sweep->padded[i + ROWS - 1 - row] * pixels;
            }
        }
      ACUITY_UNROLL
      for (int i = 0; i < ROWS * DOWN_VECTORS; i++)
        ((AcuityVector *)&lines[i / DOWN_VECTORS][x - origin])[i % DOWN_VECTORS]
            = sums[i / DOWN_VECTORS][i % DOWN_VECTORS];
    }
}

static void
sum_across (const AcuitySiftGaussian *gaussian, const float *from, float *to, int count)
{
  for (int x = 0; x < count; x += ACROSS_VECTORS * ACUITY_LANES)
    {
      AcuityVector sums[ACROSS_VECTORS];

      ACUITY_UNROLL
      for (int v = 0; v < ACROSS_VECTORS; v++)
        sums[v] = gaussian->weights[0] * ((const AcuityVector *)(from + x))[v];
      for (int i = 1; i <= gaussian->radius; i++)
        {
          ACUITY_UNROLL
          for (int v = 0; v < ACROSS_VECTORS; v++)
            sums[v] += gaussian->weights[i]
                       * (((const AcuityVector *)(from + x - i))[v]
                          + ((const AcuityVector *)(from + x + i))[v]);
        }
      ACUITY_UNROLL
      for (int v = 0; v < ACROSS_VECTORS; v++)
        ((AcuityVector *)(to + x))[v] = sums[v];
    }
}

/* `strip.x` is at the start of a group of vectors. */
static void
blur_strip (const Sweep *sweep, AcuityRect strip, Line *lines)
{
  const AcuitySiftBlur *blur = sweep->blur;
  AcuityRect known = blur->known;
  int origin = strip.x - APRON;
  int first = MAX (strip.x, blur->wanted.x) - sweep->gaussian->radius;
  int end = strip.x + strip.width + sweep->gaussian->radius;

  for (int y = strip.y; y < strip.y + strip.height; y += ROWS)
    {
      sum_down (sweep, y, MAX (first, known.x), MIN (end, known.x + known.width), lines, origin);
      for (int row = 0; row < MIN (ROWS, strip.y + strip.height - y); row++)
        {
          float *line = lines[row];

          for (int x = first; x < known.x; x++)
            line[x - origin] = line[acuity_sift_reflect (x, known.x, known.width) - origin];
          for (int x = known.x + known.width; x < end; x++)
            line[x - origin] = line[acuity_sift_reflect (x, known.x, known.width) - origin];
          sum_across (sweep->gaussian, line + APRON,
                      acuity_row (&blur->levels, blur->to, y + row) + strip.x, strip.width);
        }
    }
}

static void
blur_rows (int start, int end, gpointer data)
{
  const Sweep *sweep = data;
  AcuityRect wanted = sweep->blur->wanted;
  int right = wanted.x + wanted.width;
  Line lines[ROWS] __attribute__ ((aligned (64))) = { 0 };

  for (int x = wanted.x - wanted.x % (ACROSS_VECTORS * ACUITY_LANES); x < right; x += STRIP)
    blur_strip (sweep, (AcuityRect){ x, wanted.y + start, MIN (STRIP, right - x), end - start },
                lines);
}

static void
blur_level (AcuityLane *lane, const AcuitySiftBlur *blur, const AcuitySiftGaussian *gaussian)
{
  Sweep sweep = { blur, gaussian };

  for (int i = -gaussian->radius; i <= gaussian->radius; i++)
    sweep.padded[ROWS - 1 + gaussian->radius + i] = gaussian->weights[ABS (i)];
  acuity_cpu_rows (lane, blur->wanted.height, blur_rows, &sweep);
}

void
acuity_add_sift_blur_stage (AcuitySiftStages *stages)
{
  stages->blur = blur_level;
}
