#include "core/filters/stack/cells.h"
#include "core/parallel.h"

#define LINES 8

typedef struct
{
  const AcuityQuad *from;
  AcuityQuad *to;
  int length, lines, reach;
} Pass;

/* Blurs rows and writes them as columns, so that two passes do both directions. */
static void
blur_rows (int start, int end, gpointer data)
{
  const Pass pass = *(const Pass *)data;
  const float share = 1.0F / (float)(2 * pass.reach + 1);

  for (gsize first = (gsize)start * LINES; first < (gsize)end * LINES; first += LINES)
    {
      const gsize count = MIN (LINES, pass.lines - first);
      const AcuityQuad *rows[LINES];
      AcuityQuad sums[LINES] = { { 0 } };

      for (gsize line = 0; line < LINES; line++)
        rows[line] = pass.from + (first + MIN (line, count - 1)) * pass.length;
      for (int x = -pass.reach; x < pass.length; x++)
        {
          for (gsize line = 0; line < LINES && x + pass.reach < pass.length; line++)
            sums[line] += rows[line][x + pass.reach];
          for (gsize line = 0; line < count && x >= 0; line++)
            pass.to[(gsize)x * pass.lines + first + line] = sums[line] * share;
          for (gsize line = 0; line < LINES && x >= pass.reach; line++)
            sums[line] -= rows[line][x - pass.reach];
        }
    }
}

void
acuity_stack_grid_blur (const AcuityStackGrid *grid, AcuityQuad *values, int reach, int rounds)
{
  Pass passes[] = { { values, grid->spare, grid->width, grid->height, reach },
                    { grid->spare, values, grid->height, grid->width, reach } };

  for (int i = 0; i < 2 * rounds; i++)
    acuity_parallel (MIN (grid->threads, passes[i % 2].lines / 48),
                     acuity_divide_up (passes[i % 2].lines, LINES), blur_rows, &passes[i % 2]);
}

void
acuity_stack_grid_spread (const AcuityStackGrid *grid, AcuityQuad *marks, int reach)
{
  const gsize count = acuity_stack_grid_count (grid);
  const float least = 0.5F / (float)((2 * reach + 1) * (2 * reach + 1));

  acuity_stack_grid_blur (grid, marks, reach, 1);
  for (gsize i = 0; i < count; i++)
    for (int k = 0; k < 4; k++)
      marks[i][k] = marks[i][k] > least ? 1 : 0;
}
