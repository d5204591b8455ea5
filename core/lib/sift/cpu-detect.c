/* The search for extrema. Vectors rule out nearly all samples, on three rows of differences that
 * stay in the cache, and the shared formulas judge the rest. */
#include "core/lib/sift/cpu-stages.h"

#define STRIP 512

/* A strip's differences, from one sample before it. */
typedef float Line[STRIP + 16];

typedef struct
{
  const AcuitySiftPyramid *pyramid;
  AcuitySiftList room;
  int octave;
  int count;
} Search;

static void
subtract_levels (const AcuityImage *levels, AcuityRect strip, int y, Line *lines)
{
  for (int level = 0; level + 1 < levels->planes; level++)
    {
      const float *restrict lower = acuity_row (levels, level, y) + strip.x - 1;
      const float *restrict upper = lower + levels->plane_size;
      float *restrict to = lines[level];

      for (int x = 0; x < strip.width + 2; x++)
        to[x] = upper[x] - lower[x];
    }
}

/* Flags the samples that none of ten neighbours beats: eight in the plane and two in scale. */
static void
flag_samples (const float *above, const Line *middle, const float *below, float threshold,
              int width, guint8 *restrict flags)
{
  ACUITY_INDEPENDENT
  for (int x = 0; x < acuity_round_up (width, 64); x++)
    {
      const float others[] = {
        above[x], above[x + 1], above[x + 2], middle[0][x],      middle[0][x + 2],
        below[x], below[x + 1], below[x + 2], middle[-1][x + 1], middle[1][x + 1],
      };
      float highest = threshold;
      float lowest = -threshold;

      ACUITY_UNROLL
      for (int i = 0; i < 10; i++)
        {
          highest = highest > others[i] ? highest : others[i];
          lowest = lowest < others[i] ? lowest : others[i];
        }
      flags[x] = (middle[0][x + 1] >= highest) | (middle[0][x + 1] <= lowest);
    }
}

/* A strip's rows are too short for the processor to see the next ones coming. */
static void
prefetch_level (const AcuityImage *levels, AcuityRect strip, int level, int y)
{
  for (int x = 0; x < strip.width + 16; x += 16)
    __builtin_prefetch (acuity_row (levels, level, y) + strip.x + x - 1, 0, 2);
}

static void
search_strip (Search *search, AcuityRect strip)
{
  const AcuitySiftPyramid *pyramid = search->pyramid;
  const AcuityImage *levels = &pyramid->octaves[search->octave].levels;
  Line rows[3][ACUITY_SIFT_MAX_LAYERS + 2] __attribute__ ((aligned (64))) = { 0 };
  guint8 flags[STRIP];

  subtract_levels (levels, strip, strip.y - 1, rows[(strip.y - 1) % 3]);
  subtract_levels (levels, strip, strip.y, rows[strip.y % 3]);
  for (int y = strip.y; y < strip.y + strip.height; y++)
    {
      subtract_levels (levels, strip, y + 1, rows[(y + 1) % 3]);
      for (int level = 1; level <= pyramid->layers; level++)
        {
          for (int plane = level - 1; plane < levels->planes; plane += pyramid->layers)
            prefetch_level (levels, strip, plane, y + 2);
          flag_samples (rows[(y - 1) % 3][level], &rows[y % 3][level], rows[(y + 1) % 3][level],
                        acuity_sift_sample_threshold (pyramid), strip.width, flags);
          for (const guint8 *flag = flags; (flag = memchr (flag, 1, flags + strip.width - flag));
               flag++)
            {
              AcuitySiftSpot spot = { strip.x + (int)(flag - flags), y, search->octave, level };

              if (acuity_sift_locate (pyramid, &spot))
                acuity_sift_append (search->room, &search->count, &spot);
            }
        }
    }
}

static void
search_rows (int start, int end, gpointer data)
{
  Search *search = data;
  AcuityRect area = search->pyramid->octaves[search->octave].search;

  for (int x = 0; x < area.width && start < end; x += STRIP)
    search_strip (search, (AcuityRect){ area.x + x, area.y + start, MIN (STRIP, area.width - x),
                                        end - start });
}

static int
detect (AcuityLane *lane, const AcuitySiftPyramid *pyramid, AcuitySiftList room)
{
  Search search = { pyramid, room };

  for (; search.octave < pyramid->n_octaves; search.octave++)
    acuity_cpu_rows (lane, pyramid->octaves[search.octave].search.height, search_rows, &search);
  return search.count;
}

static void
fetch (AcuityLane *lane, const void *from, void *to, gsize bytes)
{
  if (acuity_lane_ok (lane))
    memcpy (to, from, bytes);
}

void
acuity_add_sift_detect_stage (AcuitySiftStages *stages)
{
  stages->detect = detect;
  stages->fetch = fetch;
}
