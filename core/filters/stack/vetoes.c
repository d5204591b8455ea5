/* Defocus moves light but keeps its sum. So the difference of two frames has both signs in any wide
 * window, and one frame lies between the other and a blurred copy of that. */
#include "core/filters/stack/vetoes.h"

/* In cells: the window, and how far a glint's disc may reach. */
#define WIDE 8
#define DISC_REACH 16

#define FOR_CELLS(i)                                                                               \
  for (gsize i = 0, count = acuity_stack_grid_count (&series->grid); i < count; i++)

static void
blur (const AcuityStackSeries *series, AcuityQuad *values, int reach, int rounds)
{
  acuity_stack_grid_blur (&series->grid, values, reach, rounds);
}

static float
ramp (float value, float start, float end)
{
  return CLAMP ((value - start) / (end - start), 0, 1);
}

static gboolean
is_whole (AcuityQuad light)
{
  return light[3] > ACUITY_STACK_WHOLE_CELL;
}

void
acuity_stack_veto (const AcuityStackSeries *series, int layer, AcuityQuad *marks, int reach)
{
  guint8 *says = acuity_stack_says (series->facts, layer);
  const float cells = (float)((2 * reach + 1) * (2 * reach + 1));

  blur (series, marks, reach, 1);
  FOR_CELLS (i)
  marks[i][0] = marks[i][0] * cells > 0.5F ? 1 : 0;
  blur (series, marks, 1, 1);
  FOR_CELLS (i)
  says[i] = MIN (says[i], (guint8)(255.5F * ramp (marks[i][0], 0.6F, 0.01F)));
}

/* ---- Glints ---- */

/* Of the layers with a glint in reach, the one that has it sharpest has the lowest mean tone: its
 * light is gathered in few pixels, or clipped. `best` gets that layer's light, whether the cell is
 * of the glint itself, its mean tone, and 1 where there is such a layer. */
static void
note_glints (const AcuityStackSeries *series, const AcuityStackCells *layer, AcuityQuad *best)
{
  AcuityQuad *tones = series->work[1];
  AcuityQuad *glints = series->work[2];

  FOR_CELLS (i)
  tones[i] = is_whole (layer->light[i])
                 ? (AcuityQuad){ sqrtf (acuity_quad_grey (layer->light[i])), 1 }
                 : (AcuityQuad){ 0 };
  blur (series, tones, WIDE, 2);
  FOR_CELLS (i)
  {
    const float peak = layer->peak[i];

    tones[i][0] /= MAX (tones[i][1], 1e-6F);
    tones[i][2] = peak > 0.96F || (peak > 0.5F && peak > 3 * tones[i][0]) ? 1 : 0;
    glints[i] = (AcuityQuad){ 0, 0, tones[i][2], peak > 0.97F && tones[i][0] < 0.6F ? 1 : 0 };
  }
  blur (series, glints, WIDE, 1);
  FOR_CELLS (i)
  series->glitter[i] |= glints[i][3] > 1e-4F;
  blur (series, glints, DISC_REACH - WIDE, 1);
  FOR_CELLS (i)
  if (glints[i][2] > 2e-6F && is_whole (layer->light[i])
      && (best[i][3] == 0 || tones[i][0] < best[i][2]))
    best[i] = (AcuityQuad){ acuity_quad_grey (layer->light[i]), tones[i][2], tones[i][0], 1 };
}

void
acuity_stack_veto_discs (const AcuityStackSeries *series)
{
  AcuityQuad *best = series->work[0];
  AcuityQuad *excess = series->work[1];
  AcuityQuad *marks = series->work[2];

  FOR_CELLS (i)
  best[i] = (AcuityQuad){ 0 };
  memset (series->glitter, 0, acuity_stack_grid_count (&series->grid));
  for (int layer = 0; layer < series->facts->count; layer++)
    note_glints (series, &series->layers[layer], best);
  for (int layer = 0; layer < series->facts->count; layer++)
    {
      const AcuityQuad *light = series->layers[layer].light;

      FOR_CELLS (i)
      {
        const float own = acuity_quad_grey (light[i]);
        const gboolean counts = best[i][3] > 0 && best[i][1] == 0 && is_whole (light[i]);
        const float more = counts ? own - best[i][0] : 0;

        excess[i] = (AcuityQuad){ more, fabsf (more) };
        marks[i]
            = (AcuityQuad){ counts && sqrtf (own) > 0.025F + 1.1F * sqrtf (best[i][0]) ? 1 : 0 };
      }
      blur (series, excess, WIDE, 2);
      FOR_CELLS (i)
      marks[i][0] = excess[i][0] > 0.7F * excess[i][1] ? marks[i][0] : 0;
      acuity_stack_veto (series, layer, marks, 2);
    }
}

/* ---- Ghosts ---- */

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

/* Turns the square of a difference in light into that in tone. */
static float
to_tones (float light)
{
  return 1 / (4 * MAX (light, 0) + 0.02F);
}

/* Lowers the first number of `misses` to how far `other` lies outside the range of `own` and its
 * blurred copies, squared. Both are 0 where either does not count. */
static void
note_misses (const AcuityStackSeries *series, const AcuityQuad *own, const AcuityQuad *other,
             AcuityQuad *misses, int place)
{
  AcuityQuad *blurred = series->work[4];
  AcuityQuad *gaps = series->work[5];

  FOR_CELLS (i)
  {
    blurred[i] = own[i];
    gaps[i] = other[i] - own[i];
  }
  for (int reach = 1; reach <= WIDE; reach *= 2)
    {
      blur (series, blurred, reach, 1);
      FOR_CELLS (i)
      {
        const AcuityQuad gap = other[i] - straight (blurred[i]);
        const AcuityQuad zero = { 0 };

        /* A gap that has changed its sign is closed. */
        gaps[i] = quad_pick (quad_pick (gaps[i], gap, TRUE), zero, FALSE)
                  + quad_pick (quad_pick (gaps[i], gap, FALSE), zero, TRUE);
      }
    }
  FOR_CELLS (i)
  misses[i][place] = own[i][3] * quad_square (gaps[i]);
}

/* `guide` has what the layers before had in each cell, where they agreed with the reference. */
static void
hold_against (const AcuityStackSeries *series, int layer, AcuityQuad *guide)
{
  const AcuityQuad *light = series->layers[layer].light;
  const guint8 *says = acuity_stack_says (series->facts, layer);
  AcuityQuad *own = series->work[1];
  AcuityQuad *other = series->work[2];
  AcuityQuad *marks = series->work[3];
  AcuityQuad *sums = series->work[4];
  AcuityQuad *stark = series->work[5];

  FOR_CELLS (i)
  {
    const gboolean counts = is_whole (guide[i]) && is_whole (light[i]) && says[i] > 128;

    own[i] = counts ? light[i] : (AcuityQuad){ 0 };
    other[i] = counts ? guide[i] : (AcuityQuad){ 0 };
    own[i][3] = other[i][3] = counts ? 1 : 0;
    marks[i] = (AcuityQuad){ 0 };
  }
  note_misses (series, own, other, marks, 0);
  note_misses (series, other, own, marks, 1);
  FOR_CELLS (i)
  {
    const AcuityQuad mean = 0.5F * (own[i] + other[i]);
    const float square = quad_square (own[i] - other[i]);

    sums[i] = own[i] - other[i];
    stark[i]
        = square * to_tones (acuity_quad_grey (mean)) > 0.15F * 0.15F ? sums[i] : (AcuityQuad){ 0 };
    stark[i][3] = sqrtf (quad_square (stark[i]));
    marks[i]
        = (AcuityQuad){ MIN (marks[i][0], marks[i][1]), square, acuity_quad_grey (mean), mean[3] };
  }
  blur (series, marks, 1, 2);
  blur (series, sums, WIDE, 2);
  blur (series, stark, WIDE, 2);
  FOR_CELLS (i)
  {
    const AcuityQuad near = straight (marks[i]);
    const float scale = own[i][3] * to_tones (near[2]);
    const float strange = near[0] > 0.04F * near[1] ? sqrtf (near[0] * scale) : 0;
    const float size = quad_square (stark[i]);
    const gboolean is_unbalanced = size > 0.6F * stark[i][3] * stark[i][3]
                                   && acuity_quad_grey (sums[i] * stark[i]) > 0.9F * size;
    const float lost = is_unbalanced ? sqrtf (MAX (near[1], 0) * scale) : 0;
    const float doubt = series->glitter[i] ? 2 : 1;

    marks[i] = (AcuityQuad){ strange > 0.035F * doubt || lost > 0.2F * doubt ? 1 : 0,
                             near[0] * scale > 0.012F * 0.012F || lost > 0.06F ? 1 : 0 };
    sums[i] = marks[i];
  }
  /* Lone cells are the slips of this test. A crowd takes the weaker signs around it along. */
  blur (series, sums, 3, 1);
  FOR_CELLS (i)
  sums[i][0] = sums[i][0] > 0.85F ? 1 : 0;
  blur (series, sums, WIDE, 1);
  FOR_CELLS (i)
  marks[i][0] = sums[i][0] > 1e-4F ? marks[i][1] : 0;
  acuity_stack_veto (series, layer, marks, 3);
}

static void
advance (const AcuityStackSeries *series, int layer, AcuityQuad *guide)
{
  const AcuityQuad *light = series->layers[layer].light;
  const guint8 *says = acuity_stack_says (series->facts, layer);

  FOR_CELLS (i)
  guide[i] = says[i] > 128 && is_whole (light[i]) ? light[i] : guide[i];
}

/* Neighbours differ least in focus, so each layer is held against the one before it. */
void
acuity_stack_veto_ghosts (const AcuityStackSeries *series)
{
  const AcuityStackFacts *facts = series->facts;
  AcuityQuad *guide = series->work[0];

  for (int step = -1; step <= 1; step += 2)
    {
      FOR_CELLS (i)
      guide[i] = (AcuityQuad){ 0 };
      for (int layer = facts->reference; layer >= 0 && layer < facts->count; layer += step)
        {
          if (layer != facts->reference)
            hold_against (series, layer, guide);
          advance (series, layer, guide);
        }
    }
}
