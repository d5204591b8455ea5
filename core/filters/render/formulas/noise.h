/* The variance of the noise, from what an estimate leaves unexplained, and the choice among
 * estimates by the same means. */
#pragma once

#include "core/filters/render/formulas/passes.h"

ACUITY_FORMULA void
acuity_render_measure_residual (const AcuityResidualArgs *args, int x, int y)
{
  /* No light is taken to be known to better than a thousandth. */
  const Real least = 1e-6F * real_square (level_at (&args->light, x, y));
  Real sums[5] = { 18.0F * least, 18.0F * least, 18.0F * least, 18.0F * least, 3.0F * least };

  for (int c = 0; c < 3; c++)
    {
      Real residuals[9];
      Real estimates[9];

      load_3x3 (&args->light, c, x, y, residuals);
      if (args->estimate.planes)
        {
          load_3x3 (&args->estimate, c, x, y, estimates);
          for (int i = 0; i < 9; i++)
            residuals[i] -= estimates[i];
        }
      for (int line = 0; line < 4; line++)
        sums[line] += real_square (bend_along (residuals, line));
      sums[ACUITY_ENERGY_RESIDUAL] += real_square (residuals[4]);
    }
  for (int i = 0; i <= ACUITY_ENERGY_RESIDUAL; i++)
    real_put (&args->energies, i, x, y, sums[i] * (1.0F / 3));
  if (args->energies.planes > ACUITY_ENERGY_REPORTED)
    real_put (&args->energies, ACUITY_ENERGY_REPORTED, x, y,
              least + reported_variance_at (&args->passes, &args->features, x, y));
}

/* Detail that the estimate missed is in the residual too, so the lowest account is taken. */
ACUITY_FORMULA void
acuity_render_take_variance (const AcuityVarianceArgs *args, int x, int y)
{
  Real variance = real_min (real_at (&args->energies, ACUITY_ENERGY_RESIDUAL, x, y),
                            1.5F * roughness_at (&args->energies, x, y));

  if (args->energies.planes > ACUITY_ENERGY_REPORTED)
    variance = real_min (variance, 1.2F * real_at (&args->energies, ACUITY_ENERGY_REPORTED, x, y));
  real_put (&args->variance, 0, x, y, variance * args->gain + TINY * TINY);
}

ACUITY_FORMULA Real
squared_distance (const AcuityImage *a, const AcuityImage *b, int x, int y)
{
  Real sum = real_of (0);

  for (int c = 0; c < 3; c++)
    sum += real_square (real_at (a, c, x, y) - real_at (b, c, x, y));
  return sum * (1.0F / 3);
}

/* In units of the variance. */
ACUITY_FORMULA void
acuity_render_measure_errors (const AcuityBlendArgs *args, int x, int y)
{
  const Real variance = real_at (&args->variance, 0, x, y);
  const Real errors[ACUITY_MISFIT_PLANES] = {
    squared_distance (&args->light, &args->main, x, y),
    squared_distance (&args->light, &args->sharp, x, y),
    squared_distance (&args->light, &args->wide, x, y),
    squared_distance (&args->sharp, &args->main, x, y),
  };

  for (int i = 0; i < ACUITY_MISFIT_PLANES; i++)
    real_put (&args->errors, i, x, y, real_min (errors[i] / variance, real_of (1e6F)));
}

/* The wide estimate is taken until it leaves clearly more unexplained than the main one, and the
 * sharp one where it finds more than noise would give it. What even those leave beyond the noise is
 * detail of a converged picture, and is put back. */
ACUITY_FORMULA void
acuity_render_blend (const AcuityBlendArgs *args, int x, int y)
{
  const AcuityImage *errors = &args->errors;
  const Real wide_loss = real_at (errors, ACUITY_MISFIT_WIDE, x, y)
                             / (real_at (errors, ACUITY_MISFIT_MAIN, x, y) + 1e-6F)
                         - 1.0F;
  const Real detail = real_at (errors, ACUITY_MISFIT_DETAIL, x, y)
                      / (real_at (errors, ACUITY_MISFIT_SHARP, x, y) + 1e-6F);
  const Real wide_share = real_clamp (1.05F - 3.1F * wide_loss, 0, 1);
  const Real sharp_share = real_clamp (0.8F * detail - 0.51F, 0, 0.45F);
  const Real misfit = real_mix (real_at (errors, ACUITY_MISFIT_MAIN, x, y),
                                real_at (errors, ACUITY_MISFIT_WIDE, x, y), wide_share);
  const Real light_share = real_max (1.0F - args->most_misfit / (misfit + 1e-6F), real_of (0));

  for (int c = 0; c < 3; c++)
    {
      Real estimate
          = real_mix (real_at (&args->main, c, x, y), real_at (&args->wide, c, x, y), wide_share);

      estimate = real_mix (estimate, real_at (&args->sharp, c, x, y), sharp_share);
      real_put (&args->result, c, x, y,
                real_mix (estimate, real_at (&args->light, c, x, y), light_share));
    }
}
