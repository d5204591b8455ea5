/* Direct correlation. A strip of ROWS x VECTORS sums stays in registers, and each vector that is
 * loaded serves all of the strip's rows. Every pixel adds its taps in the same order, wherever it
 * lies in a strip or a tile. */
#include "core/filters/convolve/cpu-strip.h"

/* Longer kernels are summed patch by patch, which keeps the rounding error of a sum small. */
#define PATCH_TAPS 320

typedef struct
{
  const AcuityImage *from, *to;
  AcuityTaps taps;
} Correlation;

typedef struct
{
  const float *from;
  float *to;
  gsize from_pitch, to_pitch;
  gsize step; /* From a pixel to the next. */
  AcuityTaps taps;
  gboolean add;
} Strip;

/* Adds the source's row `y` to the strip's rows `first` to `last`. */
ACUITY_ALWAYS_INLINE void
add_source_row (AcuityVector sums[ROWS][VECTORS], const Strip *strip, int y, int first, int last)
{
  const float *pixels = strip->from + y * strip->from_pitch;

  for (int x = 0; x < strip->taps.width; x++)
    {
      AcuityVector taps[ROWS];

      ACUITY_UNROLL
      for (int row = first; row <= last; row++)
        taps[row] = strip->taps.values[(y - row) * strip->taps.pitch + x] - (AcuityVector){ 0 };
      ACUITY_UNROLL
      for (gsize v = 0; v < VECTORS; v++)
        {
          AcuityVector source
              = *(const AcuityVector *)(pixels + x * strip->step + v * ACUITY_LANES);

          ACUITY_IN_REGISTER (source);
          ACUITY_UNROLL
          for (int row = first; row <= last; row++)
            {
              AcuityVector sum = sums[row][v] + taps[row] * source;

              ACUITY_IN_REGISTER (sum);
              sums[row][v] = sum;
            }
        }
    }
}

ACUITY_ALWAYS_INLINE void
sum_strip (const Strip *strip, int rows)
{
  AcuityVector sums[ROWS][VECTORS] = { 0 };
  int height = strip->taps.height;

  if (height >= rows - 1)
    {
      ACUITY_UNROLL
      for (int y = 0; y < rows - 1; y++)
        add_source_row (sums, strip, y, 0, y);
      for (int y = rows - 1; y < height; y++)
        add_source_row (sums, strip, y, 0, rows - 1);
      ACUITY_UNROLL
      for (int row = 1; row < rows; row++)
        add_source_row (sums, strip, height - 1 + row, row, rows - 1);
    }
  else
    for (int x = 0; x < strip->taps.width; x++) /* One row of taps: no load can be shared. */
      {
        ACUITY_UNROLL
        for (int row = 0; row < rows; row++)
          {
            ACUITY_UNROLL
            for (gsize v = 0; v < VECTORS; v++)
              sums[row][v] += strip->taps.values[x]
                              * *(const AcuityVector *)(strip->from + row * strip->from_pitch
                                                        + x * strip->step + v * ACUITY_LANES);
          }
      }

  ACUITY_UNROLL
  for (int row = 0; row < rows; row++)
    {
      AcuityVector *to = (AcuityVector *)(strip->to + row * strip->to_pitch);

      ACUITY_UNROLL
      for (int v = 0; v < VECTORS; v++)
        {
          if (strip->add)
            sums[row][v] += to[v];
          to[v] = sums[row][v];
        }
    }
}

/* `rows` is a constant. So is `taps_across` for narrow kernels, whose inner loop then unrolls. */
ACUITY_ALWAYS_INLINE void
sum_rows (Strip strip, int width, int rows, int taps_across)
{
  strip.taps.width = taps_across;

  for (int x = 0; x < width;
       x += STRIP_FLOATS, strip.from += STRIP_FLOATS, strip.to += STRIP_FLOATS)
    sum_strip (&strip, rows);
}

static void
sum_patch (const Correlation *job, AcuityRect patch, int plane, int start, int end)
{
  Strip strip = {
    .from_pitch = job->from->pitch,
    .to_pitch = job->to->pitch,
    .step = 1,
    .taps = { job->taps.values + patch.y * job->taps.pitch + patch.x, patch.width, patch.height,
              job->taps.pitch },
    .add = patch.x > 0 || patch.y > 0,
  };

  for (int y = start; y < end; y += end - y >= ROWS ? ROWS : 1)
    {
      strip.from = acuity_row (job->from, plane, y + patch.y) + patch.x;
      strip.to = acuity_row (job->to, plane, y);
      if (end - y < ROWS)
        sum_rows (strip, job->to->width, 1, patch.width);
      else if (patch.width == 1)
        sum_rows (strip, job->to->width, ROWS, 1);
      else if (patch.width == 3)
        sum_rows (strip, job->to->width, ROWS, 3);
      else if (patch.width == 5)
        sum_rows (strip, job->to->width, ROWS, 5);
      else
        sum_rows (strip, job->to->width, ROWS, patch.width);
    }
}

void
acuity_sum_rgba_strip (const float *from, gsize pitch, const AcuityTaps *taps,
                       float to[ROWS][STRIP_FLOATS])
{
  Strip strip = { from, (float *)to, pitch, STRIP_FLOATS, 4, *taps };

  if (taps->width == 3)
    sum_rows (strip, STRIP_FLOATS, ROWS, 3);
  else if (taps->width == 5)
    sum_rows (strip, STRIP_FLOATS, ROWS, 5);
  else
    sum_rows (strip, STRIP_FLOATS, ROWS, taps->width);
}

static void
correlate_rows (int start, int end, gpointer data)
{
  const Correlation *job = data;
  AcuityRect kernel = { 0, 0, job->taps.width, job->taps.height };
  int width = MIN (kernel.width, PATCH_TAPS);
  int height = MIN (PATCH_TAPS / width, 64); /* More rows than this fall out of the cache. */

  for (int plane = 0; plane < job->to->planes; plane++)
    for (int y = 0; y < kernel.height; y += height)
      for (int x = 0; x < kernel.width; x += width)
        sum_patch (job, acuity_rect_intersect (kernel, (AcuityRect){ x, y, width, height }), plane,
                   start, end);
}

static void
correlate (AcuityLane *lane, const AcuityImage *from, AcuityTaps taps, const AcuityImage *to)
{
  acuity_cpu_rows (lane, to->height, correlate_rows, &(Correlation){ from, to, taps });
}

static double
direct_cost (int kernel_width, int kernel_height)
{
  double per_tap = ACUITY_LANES == 4 ? 0.05 : 0.17 / ACUITY_LANES;

  return 0.1 + per_tap * kernel_width * kernel_height * (kernel_height == 1 ? 1.5 : 1.0);
}

void
acuity_add_direct_stage (AcuityConvolveStages *stages)
{
  stages->correlate = correlate;
  stages->direct_cost = direct_cost;
}
