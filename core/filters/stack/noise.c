#include "core/filters/stack/noise.h"

#include "core/filters/stack/tones.h"

#include <stdlib.h>

#define BLOCK ACUITY_STACK_SCALE
#define MOST_BLOCKS 4096
#define BINS 24
#define FEWEST_BLOCKS 6
#define SMOOTHING 8
#define MOST_BRACKET_NOISE 0.06F

/* For each colour, in squares of the noise: of a burst, and of a bracket. */
static const float least_limits[][ACUITY_STACK_BANDS]
    = { { 0.7F, 0.04F, 0.01F, 0.005F }, { 1.5F, 0.5F, 0.3F, 0.3F } };

typedef struct
{
  float tone, spread;
} Block;

typedef struct
{
  AcuityImage difference, guide;
  const AcuityStackLink *link;
  gboolean is_bracket;
  int across, down;
} Blocks;

static Blocks
blocks_of (const AcuityStackAgreement *agreement, const AcuityImage *guide,
           const AcuityStackLink *link)
{
  const AcuityStackRoom *room = &agreement->room;

  return (Blocks){ acuity_stack_trim (room, agreement->levels[0], 0, 0),
                   acuity_stack_trim (room, *guide, 0, 0),
                   link,
                   agreement->is_bracket,
                   room->tile.width / BLOCK,
                   room->tile.height / BLOCK };
}

/* FALSE where either layer ends or is clipped, which hides the noise. */
static gboolean
read_block (const Blocks *blocks, int index, int color, Block *block)
{
  const AcuityStackLink *link = blocks->link;
  const int left = index % blocks->across * BLOCK;
  const int top = index / blocks->across * BLOCK;
  float sums[4][BLOCK] = { { 0 } };
  float means[4] = { 0 };

  for (int y = top; y < top + BLOCK; y++)
    {
      const float *values = acuity_row (&blocks->difference, color, y) + left;
      const float *tones = acuity_row (&blocks->guide, color, y) + left;
      const float *coverage = acuity_row (&blocks->difference, blocks->guide.planes - 1, y) + left;

      for (int x = 0; x < BLOCK; x++)
        {
          sums[0][x] += values[x];
          sums[1][x] += values[x] * values[x];
          sums[2][x] += tones[x];
          sums[3][x] += coverage[x];
        }
    }
  for (int i = 0; i < 4 * BLOCK; i++)
    means[i / BLOCK] += sums[i / BLOCK][i % BLOCK] / (BLOCK * BLOCK);
  *block = (Block){ means[2], sqrtf (MAX (means[1] - means[0] * means[0], 0)) / means[3] };
  if (!(means[3] > 0.9F && block->spread > 1e-6F && block->spread < 1e6F))
    return FALSE;
  if (!blocks->is_bracket)
    return block->tone < 0.95F * link->guide_white;
  return block->tone < 0.88F * link->guide_white
         && acuity_stack_table_at (link->tables[color], link->steps_a_unit, block->tone)
                < 0.95F * link->white;
}

static int
by_value (const void *a, const void *b)
{
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Sorts the values, and returns how many belong to their lowest crowd: those under `span` times its
 * median. */
static int
count_quiet (float *values, int count, float span)
{
  int quiet = MIN (count, MAX (count / 10, 3));

  qsort (values, count, sizeof *values, by_value);
  while (quiet < count && values[quiet] <= span * values[quiet / 2])
    quiet++;
  return quiet;
}

/* ---- For each tone ---- */

/* A tone that only a moving thing has must not pass for noisy. Noise falls or hardly grows towards
 * the lights. Empty bins take their neighbours' values. */
static void
restrain (float spreads[BINS])
{
  for (int bin = 2; bin < BINS; bin++)
    if (spreads[bin - 1] < INFINITY)
      spreads[bin] = spreads[bin] < INFINITY ? MIN (spreads[bin], 1.25F * spreads[bin - 1])
                                             : spreads[bin - 1];
  for (int bin = BINS - 2; bin >= 0; bin--)
    spreads[bin]
        = spreads[bin] < INFINITY ? MIN (spreads[bin], 1.6F * spreads[bin + 1]) : spreads[bin + 1];
  for (int bin = 1; bin < BINS; bin++)
    spreads[bin] = spreads[bin] < INFINITY ? spreads[bin] : spreads[bin - 1];
  /* Black clips the noise of its darkest blocks. */
  spreads[0] = MAX (spreads[0], 0.6F * spreads[1]);
}

/* How much the curve of a bracket raises the guide's noise around a step. */
static float
slope_at (const Blocks *blocks, int color, int step)
{
  const float *curve = blocks->link->tables[ACUITY_TABLE_TONES + color];
  const int low = MAX (step - 6, 0);
  const int high = MIN (step + 6, ACUITY_STACK_STEPS);
  const float slope = (curve[high] - curve[low]) * blocks->link->steps_a_unit / (float)(high - low);

  return blocks->is_bracket ? CLAMP (slope, 1, 16) : 1;
}

/* For pictures without noise. A bracket's curves are less exact than its pixels, and least so near
 * black, where cameras and JPEG cut the noise off. */
static float
least_noise_at (const Blocks *blocks, float tone)
{
  return blocks->is_bracket ? (0.7F + 5 * CLAMP (1 - tone / 0.08F, 0, 1)) / 255 : 0.3F / 255;
}

/* A table that changes within the guide's own noise would print that on the result. */
static void
level_out (AcuityStackTable table)
{
  AcuityStackTable rough;

  for (int round = 0; round < 2; round++)
    {
      memcpy (rough, table, sizeof rough);
      for (int step = 0; step <= ACUITY_STACK_STEPS; step++)
        {
          const int centre = MAX (step, SMOOTHING);

          table[step] = 0;
          for (int i = centre - SMOOTHING; i <= centre + SMOOTHING; i++)
            table[step] += MIN (rough[MIN (i, ACUITY_STACK_STEPS)], MOST_BRACKET_NOISE)
                           / (2 * SMOOTHING + 1);
        }
    }
}

static void
fit_color (const Blocks *blocks, int color, AcuityStackTable table)
{
  const float steps_a_bin = (float)ACUITY_STACK_STEPS / BINS;
  guint8 bins[MOST_BLOCKS];
  float all[MOST_BLOCKS];
  float own[MOST_BLOCKS];
  float spreads[BINS];
  int total = 0;
  Block block;

  for (int i = 0; i < blocks->across * blocks->down; i++)
    if (read_block (blocks, i, color, &block))
      {
        const float step
            = CLAMP (block.tone * blocks->link->steps_a_unit, 0, ACUITY_STACK_STEPS - 1);

        bins[total] = (guint8)(step / steps_a_bin);
        all[total++] = block.spread / slope_at (blocks, color, (int)step);
      }
  for (int bin = 0; bin < BINS; bin++)
    {
      int count = 0;

      for (int i = 0; i < total; i++)
        if (bins[i] == bin)
          own[count++] = all[i];
      spreads[bin] = count >= FEWEST_BLOCKS
                         ? own[count_quiet (own, count, blocks->is_bracket ? 1.6F : 1.25F) / 2]
                         : INFINITY;
    }
  restrain (spreads);
  for (int step = 0; step <= ACUITY_STACK_STEPS; step++)
    {
      const float at = CLAMP ((float)step / steps_a_bin - 0.5F, 0, BINS - 1.001F);
      const int bin = (int)at;
      const float spread
          = spreads[0] < INFINITY
                ? spreads[bin] + (at - (float)bin) * (spreads[bin + 1] - spreads[bin])
                : 0;

      table[step]
          = hypotf (spread, least_noise_at (blocks, (float)step / blocks->link->steps_a_unit))
            * slope_at (blocks, color, step);
    }
  if (blocks->is_bracket)
    level_out (table);
}

void
acuity_stack_fit_noise (const AcuityStackAgreement *agreement, const AcuityImage *guide,
                        AcuityStackLink *link)
{
  const Blocks blocks = blocks_of (agreement, guide, link);

  for (int c = 0; c < guide->planes - 1; c++)
    fit_color (&blocks, c, link->tables[ACUITY_TABLE_NOISE + c]);
}

void
acuity_stack_inherit_noise (const AcuityStackLink *before, int colors, AcuityStackLink *link)
{
  const Blocks blocks = { .link = link, .is_bracket = TRUE };

  for (int c = 0; c < colors; c++)
    for (int step = 0, source = 0; step <= ACUITY_STACK_STEPS; step++)
      {
        float *noise = &link->tables[ACUITY_TABLE_NOISE + c][step];

        while (source < ACUITY_STACK_STEPS
               && before->tables[ACUITY_TABLE_TONES + c][source] * link->steps_a_unit < (float)step)
          source++;
        *noise = MAX (*noise,
                      before->tables[ACUITY_TABLE_NOISE + c][source] * slope_at (&blocks, c, step));
      }
  for (int c = 0; c < colors; c++)
    level_out (link->tables[ACUITY_TABLE_NOISE + c]);
}

/* ---- For each band ---- */

/* Energies are about log-normal. This lies 2.5 deviations over their median, as a quantile under it
 * shows them, but no more than `most` times as high. */
static float
limit_of (float *energies, int count, float most)
{
  float median;

  if (count < FEWEST_BLOCKS)
    return 0;
  count = count_quiet (energies, count, sqrtf (most));
  median = energies[count / 2];
  return median * MIN (powf (median / MAX (energies[count / 6], 1e-20F), 2.7F), most);
}

void
acuity_stack_fit_limits (const AcuityStackAgreement *agreement, const AcuityImage *guide,
                         AcuityStackLink *link)
{
  const Blocks blocks = blocks_of (agreement, guide, link);
  const int colors = guide->planes - 1;
  guint16 good[MOST_BLOCKS];
  int count = 0;
  Block block;

  for (int i = 0; i < blocks.across * blocks.down; i++)
    if ((i + i / blocks.across) % 2 == 0 && read_block (&blocks, i, colors / 2, &block))
      good[count++] = (guint16)i;
  for (int band = 0; band < ACUITY_STACK_BANDS; band++)
    {
      const int level = acuity_stack_trust_level (band);
      const int side = BLOCK >> level;
      const AcuityImage trust
          = acuity_stack_trim (&agreement->room, agreement->trust[band], level, 0);
      const float least = (float)colors * least_limits[blocks.is_bracket][band];
      AcuityStackLimits *limits = &link->limits[band];
      float energies[2][MOST_BLOCKS / 2];

      for (int kind = 0; kind < 2; kind++)
        for (int i = 0; i < count; i++)
          energies[kind][i] = acuity_row (
              &trust, 1 + kind,
              good[i] / blocks.across * side + side / 2)[good[i] % blocks.across * side + side / 2];
      *limits = (AcuityStackLimits){ limit_of (energies[0], count, 4),
                                     limit_of (energies[1], count, 2) };
      /* Noise fades towards the coarse bands; what grows there is a change of the light. */
      if (band > 1)
        *limits = (AcuityStackLimits){ MIN (limits->narrow, limits[-1].narrow),
                                       MIN (limits->wide, limits[-1].wide) };
      *limits = (AcuityStackLimits){ MAX (limits->narrow, 2 * least), MAX (limits->wide, least) };
    }
}
