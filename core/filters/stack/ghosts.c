/* Where two frames differ only in focus, one lies between the other and a blurred copy of that, and
 * what a stark difference has in one place it lacks nearby. A veto on the sharpest layer blurs the
 * result, so it takes a crowd of cells that break one of these rules. */
#include "core/filters/stack/vetoes.h"

#define WIDE ACUITY_STACK_WIDE
#define CROWD_REACH 3
#define CROWD_SHARE 0.85F
/* In tones: how far a cell breaks the first rule and the second, surely or possibly. */
#define SURE_MISS 0.035F
#define POSSIBLE_MISS 0.012F
#define SURE_LOSS 0.2F
#define POSSIBLE_LOSS 0.06F
#define STARK 0.15F

/* A layer and its guide, both 0 where either does not count, and room to work. */
typedef struct
{
  const AcuityStackGrid *grid;
  gsize count;
  AcuityQuad *own, *other, *marks, *spare[2];
} Pair;

static AcuityQuad
quad_pick (AcuityQuad a, AcuityQuad b, gboolean lower)
{
  AcuityQuad result;

  for (int c = 0; c < 4; c++)
    result[c] = (a[c] < b[c]) == lower ? a[c] : b[c];
  return result;
}

static AcuityQuad
straight (AcuityQuad sums)
{
  return sums / MAX (sums[3], 1e-6F);
}

static float
quad_square (AcuityQuad values)
{
  return acuity_quad_grey (values * values);
}

/* From the square of a difference in light. */
static float
in_tones (float square, float light)
{
  return sqrtf (MAX (square, 0) / (4 * MAX (light, 0) + 0.02F));
}

/* Sets one number of the marks to the square of how far `other` lies outside the range of `own` and
 * its blurred copies. */
static void
note_misses (const Pair *pair, const AcuityQuad *own, const AcuityQuad *other, int number)
{
  const AcuityQuad zero = { 0 };
  AcuityQuad *blurred = pair->spare[0];
  AcuityQuad *gaps = pair->spare[1];

  for (gsize i = 0; i < pair->count; i++)
    {
      blurred[i] = own[i];
      gaps[i] = other[i] - own[i];
    }
  for (int reach = 1; reach <= WIDE; reach *= 2)
    {
      acuity_stack_grid_blur (pair->grid, blurred, reach, 1);
      for (gsize i = 0; i < pair->count; i++)
        {
          const AcuityQuad gap = other[i] - straight (blurred[i]);

          /* A gap that has changed its sign is closed. */
          gaps[i] = quad_pick (quad_pick (gaps[i], gap, TRUE), zero, FALSE)
                    + quad_pick (quad_pick (gaps[i], gap, FALSE), zero, TRUE);
        }
    }
  for (gsize i = 0; i < pair->count; i++)
    pair->marks[i][number] = own[i][3] * quad_square (gaps[i]);
}

/* From those misses to whether each cell surely breaks a rule, and whether it possibly does. */
static void
judge (const Pair *pair, const guint8 *glitter)
{
  AcuityQuad *marks = pair->marks;
  AcuityQuad *all = pair->spare[0];
  AcuityQuad *stark = pair->spare[1];

  for (gsize i = 0; i < pair->count; i++)
    {
      const AcuityQuad difference = pair->own[i] - pair->other[i];
      const float square = quad_square (difference);
      const float light = 0.5F * acuity_quad_grey (pair->own[i] + pair->other[i]);

      all[i] = difference;
      stark[i] = in_tones (square, light) > STARK
                     ? (AcuityQuad){ difference[0], difference[1], difference[2], sqrtf (square) }
                     : (AcuityQuad){ 0 };
      marks[i] = (AcuityQuad){ MIN (marks[i][0], marks[i][1]), square, light, pair->own[i][3] };
    }
  acuity_stack_grid_blur (pair->grid, marks, 1, 2);
  acuity_stack_grid_blur (pair->grid, all, WIDE, 2);
  acuity_stack_grid_blur (pair->grid, stark, WIDE, 2);
  for (gsize i = 0; i < pair->count; i++)
    {
      const AcuityQuad near = straight (marks[i]);
      const float size = quad_square (stark[i]);
      const gboolean is_unbalanced = size > 0.6F * stark[i][3] * stark[i][3]
                                     && acuity_quad_grey (all[i] * stark[i]) > 0.9F * size;
      const float difference = pair->own[i][3] * in_tones (near[1], near[2]);
      const float miss = pair->own[i][3] * in_tones (near[0], near[2]);
      const float loss = is_unbalanced ? difference : 0;
      /* Clipping breaks both rules. */
      const float doubt = glitter[i] ? 2 : 1;
      const gboolean is_sure
          = (miss > SURE_MISS * doubt && miss > 0.2F * difference) || loss > SURE_LOSS * doubt;

      marks[i]
          = (AcuityQuad){ is_sure ? 1 : 0, miss > POSSIBLE_MISS || loss > POSSIBLE_LOSS ? 1 : 0 };
    }
}

/* Leaves the possible cells that lie near a crowd of sure ones. */
static void
keep_crowds (const Pair *pair)
{
  AcuityQuad *crowds = memcpy (pair->spare[0], pair->marks, pair->count * sizeof *crowds);

  acuity_stack_grid_blur (pair->grid, crowds, CROWD_REACH, 1);
  for (gsize i = 0; i < pair->count; i++)
    crowds[i][0] = crowds[i][0] > CROWD_SHARE ? 1 : 0;
  acuity_stack_grid_spread (pair->grid, crowds, WIDE);
  for (gsize i = 0; i < pair->count; i++)
    pair->marks[i][0] = crowds[i][0] * pair->marks[i][1];
}

static gboolean
has_say (const AcuityStackSeries *series, int layer, gsize cell)
{
  return acuity_stack_says (series->facts, layer)[cell] > G_MAXUINT8 / 2
         && acuity_cell_is_whole (series->layers[layer].light[cell]);
}

/* Clipping takes light away, which leaves nothing to go by in any window that holds such a cell. */
static const AcuityQuad *
near_clipped (const AcuityStackSeries *series, int layer)
{
  const AcuityStackCells *cells = &series->layers[layer];
  AcuityQuad *marks = series->work[3];

  for (gsize i = 0; i < acuity_stack_grid_count (&series->grid); i++)
    marks[i] = (AcuityQuad){ cells->peak[i] > cells->ceiling ? 1 : 0 };
  if (cells->ceiling < INFINITY)
    acuity_stack_grid_spread (&series->grid, marks, WIDE);
  return marks;
}

static void
hold_against (const AcuityStackSeries *series, int layer, const AcuityQuad *guide)
{
  AcuityQuad *const *work = series->work;
  const Pair pair
      = { &series->grid,       acuity_stack_grid_count (&series->grid), work[1], work[2], work[3],
          { work[4], work[5] } };
  const AcuityQuad *clipped = near_clipped (series, layer);

  for (gsize i = 0; i < pair.count; i++)
    {
      const gboolean counts
          = acuity_cell_is_whole (guide[i]) && has_say (series, layer, i) && clipped[i][0] == 0;

      pair.own[i] = counts ? series->layers[layer].light[i] : (AcuityQuad){ 0 };
      pair.other[i] = counts ? guide[i] : (AcuityQuad){ 0 };
      pair.own[i][3] = pair.other[i][3] = counts ? 1 : 0;
    }
  note_misses (&pair, pair.own, pair.other, 0);
  note_misses (&pair, pair.other, pair.own, 1);
  judge (&pair, series->glitter);
  keep_crowds (&pair);
  acuity_stack_veto (series, layer, pair.marks, 3);
}

/* Neighbours differ least in focus. So from the reference outwards, each layer is held against the
 * last one that had a say in each cell. */
void
acuity_stack_veto_ghosts (const AcuityStackSeries *series)
{
  const AcuityStackFacts *facts = series->facts;
  const gsize count = acuity_stack_grid_count (&series->grid);
  AcuityQuad *guide = series->work[0];

  for (int step = -1; step <= 1; step += 2)
    {
      memset (guide, 0, count * sizeof *guide);
      for (int layer = facts->reference; layer >= 0 && layer < facts->count; layer += step)
        {
          const AcuityQuad *clipped;

          if (layer != facts->reference)
            hold_against (series, layer, guide);
          clipped = near_clipped (series, layer);
          for (gsize i = 0; i < count; i++)
            if (has_say (series, layer, i) && clipped[i][0] == 0)
              guide[i] = series->layers[layer].light[i];
        }
    }
}
