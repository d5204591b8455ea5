#include "core/filters/stack/vetoes.h"

void
acuity_stack_veto (const AcuityStackSeries *series, int layer, AcuityQuad *marks, int reach)
{
  const gsize count = acuity_stack_grid_count (&series->grid);
  guint8 *says = acuity_stack_says (series->facts, layer);

  acuity_stack_grid_spread (&series->grid, marks, reach);
  acuity_stack_grid_blur (&series->grid, marks, 1, 1);
  for (gsize i = 0; i < count; i++)
    {
      const float say = CLAMP ((0.6F - marks[i][0]) / 0.59F, 0, 1);

      says[i] = MIN (says[i], (guint8)(255.5F * say));
    }
}
