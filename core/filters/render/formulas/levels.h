/* Gives back the light that a step has lost, to each pixel by its own brightness. */
#pragma once

#include "core/filters/render/formulas/common.h"

/* From an image before and after the step: each one's level, and then its alpha. */
ACUITY_FORMULA void
acuity_render_measure_levels (const AcuityMapArgs *args, int x, int y)
{
  const Real alpha = args->from[0].planes > 3 ? real_at (&args->from[0], 3, x, y) : real_of (1);
  /* Without this, the least alpha that a step spills into a flame would be most of what it has. */
  const Real base = coverage_of (alpha) - alpha + TINY;

  for (int i = 0; i < 2; i++)
    {
      real_put (&args->to, i, x, y, level_at (&args->from[i], x, y) + TINY);
      real_put (&args->to, 2 + i, x, y,
                args->from[i].planes > 3 ? real_at (&args->from[i], 3, x, y) + base : real_of (1));
    }
}

/* From the image and the blurred levels. */
ACUITY_FORMULA void
acuity_render_restore_level (const AcuityMapArgs *args, int x, int y)
{
  const AcuityImage *levels = &args->from[1];
  const Real gain = real_at (levels, 0, x, y) / real_at (levels, 1, x, y)
                    * (real_at (levels, 3, x, y) / real_at (levels, 2, x, y));

  for (int c = 0; c < 3; c++)
    real_put (&args->to, c, x, y, real_at (&args->from[0], c, x, y) * real_clamp (gain, 0.5F, 2));
}
