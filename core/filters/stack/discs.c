/* A disc has a sharp rim, so by detail alone it would win over the plain ground of the layer that
 * has its glint in focus. But beside the glint itself it only adds light. */
#include "core/filters/stack/vetoes.h"

#define WIDE ACUITY_STACK_WIDE
#define DISC_REACH (2 * WIDE)
#define CLIPPED 0.96F

/* The numbers of a cell, in the layer that has the glints nearby sharpest. */
enum
{
  BEST_LIGHT,
  BEST_IS_GLINT,
  BEST_TONE, /* The mean around it. */
  BEST_EXISTS,
};

/* Of the layers with a glint in reach, the one that has it sharpest has the lowest mean tone: its
 * light is gathered in few pixels, or clipped. */
static void
note_glints (const AcuityStackSeries *series, const AcuityStackCells *layer, AcuityQuad *best)
{
  const AcuityStackGrid *grid = &series->grid;
  const gsize count = acuity_stack_grid_count (grid);
  AcuityQuad *own = series->work[1];
  AcuityQuad *near = series->work[2];

  for (gsize i = 0; i < count; i++)
    own[i] = acuity_cell_is_whole (layer->light[i])
                 ? (AcuityQuad){ sqrtf (acuity_quad_grey (layer->light[i])), 1 }
                 : (AcuityQuad){ 0 };
  acuity_stack_grid_blur (grid, own, WIDE, 2);
  for (gsize i = 0; i < count; i++)
    {
      const float peak = layer->peak[i];
      const float tone = own[i][0] / MAX (own[i][1], 1e-6F);
      const float is_glint = peak > CLIPPED || (peak > 0.5F && peak > 3 * tone) ? 1 : 0;

      own[i] = (AcuityQuad){ acuity_quad_grey (layer->light[i]),
                             peak > layer->ceiling ? 1 : is_glint, tone, 1 };
      near[i] = (AcuityQuad){ is_glint, peak > CLIPPED && tone < 0.6F ? 1 : 0 };
    }
  acuity_stack_grid_spread (grid, near, WIDE);
  for (gsize i = 0; i < count; i++)
    series->glitter[i] |= near[i][1] > 0;
  acuity_stack_grid_spread (grid, near, DISC_REACH - WIDE);
  for (gsize i = 0; i < count; i++)
    if (near[i][0] > 0 && acuity_cell_is_whole (layer->light[i])
        && (best[i][BEST_EXISTS] == 0 || own[i][BEST_TONE] < best[i][BEST_TONE]))
      best[i] = own[i];
}

static void
veto_excess (const AcuityStackSeries *series, int layer, const AcuityQuad *best)
{
  const gsize count = acuity_stack_grid_count (&series->grid);
  const AcuityQuad *light = series->layers[layer].light;
  AcuityQuad *excess = series->work[1];
  AcuityQuad *marks = series->work[2];

  for (gsize i = 0; i < count; i++)
    {
      const gboolean counts = best[i][BEST_EXISTS] > 0 && best[i][BEST_IS_GLINT] == 0
                              && acuity_cell_is_whole (light[i]);
      const float own = acuity_quad_grey (light[i]);
      const float more = counts ? own - best[i][BEST_LIGHT] : 0;
      const gboolean is_lighter
          = more > 0 && sqrtf (own) > 0.025F + 1.1F * sqrtf (best[i][BEST_LIGHT]);

      excess[i] = (AcuityQuad){ more, fabsf (more) };
      marks[i] = (AcuityQuad){ is_lighter ? 1 : 0 };
    }
  acuity_stack_grid_blur (&series->grid, excess, WIDE, 2);
  for (gsize i = 0; i < count; i++)
    marks[i][0] = excess[i][0] > 0.7F * excess[i][1] ? marks[i][0] : 0;
  acuity_stack_veto (series, layer, marks, 2);
}

void
acuity_stack_veto_discs (const AcuityStackSeries *series)
{
  const gsize count = acuity_stack_grid_count (&series->grid);
  AcuityQuad *best = series->work[0];

  memset (best, 0, count * sizeof *best);
  memset (series->glitter, 0, count);
  for (int layer = 0; layer < series->facts->count; layer++)
    note_glints (series, &series->layers[layer], best);
  for (int layer = 0; layer < series->facts->count; layer++)
    veto_excess (series, layer, best);
}
