#include "core/filters/deblur/inverse.h"

#include "core/error.h"
#include "core/lib/fft/whole.h"

#define MOST_REACH 320
#define DOUBT_NOISE 0.006 /* What a doubt of 1 adds to the noise. */
/* The weight of a picture's slopes against the fit, for each unit of the noise's variance. */
#define CALM_BALANCE 100
#define BOLD_BALANCE 12

/* The point that Convolve lays on the pixel itself. */
static int
anchor (int size)
{
  return size / 2;
}

/* Sets the shift and the radius, and two figures of the elongation. */
static void
find_moments (AcuityInverse *self, const AcuityKernel *kernel, double elongation[2])
{
  const double mass = acuity_kernel_mass (kernel);
  double sums[5] = { 0 };
  double xx;
  double yy;

  for (int j = 0; j < kernel->height; j++)
    for (int i = 0; i < kernel->width; i++)
      {
        const double x = i - anchor (kernel->width);
        const double y = j - anchor (kernel->height);
        const double terms[] = { x, y, x * x, y * y, x * y };

        for (int k = 0; k < 5; k++)
          sums[k] += terms[k] * fabs (*acuity_kernel_at (kernel, i, j)) / mass;
      }
  self->shift_x = (int)lrint (sums[0]);
  self->shift_y = (int)lrint (sums[1]);
  xx = MAX (sums[2] - sums[0] * sums[0], 0);
  yy = MAX (sums[3] - sums[1] * sums[1], 0);
  self->radius = sqrt (xx + yy);
  elongation[0] = (xx - yy) / (xx + yy + 0.1);
  elongation[1] = 2 * (sums[4] - sums[0] * sums[1]) / (xx + yy + 0.1);
}

/* ---- Wiener's filter, for a picture whose slopes are white ---- */

static void
transform_kernel (AcuityLane *lane, const AcuityInverse *self, const AcuityKernel *kernel,
                  const AcuityWaves *waves)
{
  const double total = acuity_kernel_sum (kernel);

  memset (waves->values, 0, sizeof *waves->values * waves->width * waves->height);
  for (int y = 0; y < kernel->height; y++)
    for (int x = 0; x < kernel->width; x++)
      *acuity_waves_at (waves, x - anchor (kernel->width) - self->shift_x,
                        y - anchor (kernel->height) - self->shift_y)
          += (float)(*acuity_kernel_at (kernel, x, y) / total);
  acuity_waves_transform (lane, waves);
}

/* Leaves the taps of two filters as the real and the imaginary parts. */
static void
invert (AcuityLane *lane, const AcuityWaves *waves, const double balances[2])
{
  g_autofree double *slopes = g_new (double, waves->width);

  for (int i = 0; i < waves->width; i++)
    slopes[i] = 2 - 2 * cos (2 * G_PI * i / waves->width);
  for (int y = 0; y < waves->width; y++)
    for (int x = 0; x < waves->width; x++)
      {
        float complex *gain = waves->values + (gsize)y * waves->width + x;
        const double rough = slopes[x] + slopes[y];

        *gain = conjf (*gain)
                * CMPLXF (1 / (acuity_power (*gain) + balances[0] * rough),
                          1 / (acuity_power (*gain) + balances[1] * rough));
      }
  acuity_waves_restore (lane, waves);
}

/* The taps fade out over the outer half of their reach, and sum to 1. */
static AcuityKernel *
cut_taps (const AcuityWaves *waves, int reach, gboolean is_second, GError **error)
{
  const int size = 2 * reach + 1;
  double fades[2 * MOST_REACH + 1] = { 0 };
  AcuityKernel *taps;
  double rest;

  for (int i = 0; i < size; i++)
    fades[i] = pow (cos (MAX (2.0 * abs (i - reach) / reach - 1, 0) * G_PI / 2), 2);
  if (!(taps = acuity_kernel_new_product (fades, size, fades, size, error)))
    return NULL;
  rest = 1 / acuity_kernel_sum (taps);
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++)
      {
        const float complex both = *acuity_waves_at (waves, x - reach, y - reach);

        *acuity_kernel_at (taps, x, y) *= is_second ? cimagf (both) : crealf (both);
      }
  rest *= 1 - acuity_kernel_sum (taps);
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++)
      *acuity_kernel_at (taps, x, y) += rest * fades[x] * fades[y];
  return taps;
}

/* `gains` get the factors by which the filters raise white noise. */
static gboolean
make_wieners (AcuityInverse *self, const AcuityKernel *kernel, double variance, double gains[2],
              GError **error)
{
  const gboolean is_learned = self->method == ACUITY_DEBLUR_LEARNED;
  const int side = MAX (acuity_round_up (3 * self->reach, 128), 256);
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (acuity_cpu_backend ());
  const AcuityWaves waves = acuity_waves_new (lane, side, side);

  if (!acuity_lane_check (lane, error))
    return FALSE;
  transform_kernel (lane, self, kernel, &waves);
  invert (lane, &waves, (double[]){ variance * CALM_BALANCE, variance * BOLD_BALANCE });
  if (!acuity_lane_check (lane, error))
    return FALSE;
  for (int i = 0; i < 1 + is_learned; i++)
    {
      g_autoptr (AcuityKernel) taps = cut_taps (&waves, self->reach, i, error);

      if (!taps
          || !(self->filters[ACUITY_INVERSE_CALM + i]
               = acuity_prepared_kernel_new (taps, FALSE, TRUE, error)))
        return FALSE;
      for (gsize k = 0; k < acuity_kernel_count (taps); k++)
        gains[i] += taps->values[k] * taps->values[k];
      gains[i] = sqrt (gains[i]);
    }
  return TRUE;
}

/* ---- All of them ---- */

static gboolean
make_blurs (AcuityInverse *self, const AcuityKernel *kernel, GError **error)
{
  const double sign = acuity_kernel_sum (kernel) < 0 ? -1 : 1;
  g_autoptr (AcuityKernel) light = acuity_kernel_new (kernel->width, kernel->height, error);
  AcuityPreparedKernel **filters = self->filters;

  for (gsize i = 0; light && i < acuity_kernel_count (kernel); i++)
    light->values[i] = MAX (sign * kernel->values[i], 0);
  return light
         && (filters[ACUITY_INVERSE_BLUR] = acuity_prepared_kernel_new (kernel, TRUE, TRUE, error))
         && (filters[ACUITY_INVERSE_FORTH] = acuity_prepared_kernel_new (light, TRUE, TRUE, error))
         && (filters[ACUITY_INVERSE_BACK] = acuity_prepared_kernel_new (light, TRUE, FALSE, error));
}

gboolean
acuity_inverse_check (const AcuityKernel *kernel, AcuityDeblurMethod method, GError **error)
{
  return method != ACUITY_DEBLUR_LUCY || acuity_kernel_averages (kernel)
         || acuity_refuse (error,
                           _ ("Richardson-Lucy undoes only a blur, and this kernel has large "
                              "negative weights. Choose the Wiener filter."));
}

gboolean
acuity_inverse_init (AcuityInverse *self, const AcuityDeblurFacts *facts,
                     const AcuityDeblurSettings *settings, GError **error)
{
  const double doubt = MAX (facts->doubt, settings->doubt);
  const double noise = CLAMP (facts->noise.level * settings->smoothing, 3e-4, 0.15);
  double elongation[2];
  double gains[2] = { 0 };

  *self = (AcuityInverse){ settings->method };
  if (!make_blurs (self, facts->kernel, error))
    return FALSE;
  find_moments (self, facts->kernel, elongation);
  if (self->method == ACUITY_DEBLUR_LUCY)
    return acuity_inverse_check (facts->kernel, self->method, error);

  /* The network knows nothing but blurs. */
  if (!self->filters[ACUITY_INVERSE_BLUR]->averages)
    self->method = ACUITY_DEBLUR_WIENER;
  self->reach = MIN ((int)ceil (16 + 10 * self->radius), MOST_REACH);
  if (!make_wieners (self, facts->kernel, noise * noise + pow (DOUBT_NOISE * doubt, 2), gains,
                     error))
    return FALSE;
  memcpy (self->hints,
          (float[DEBLUR_HINTS]){
              (float)(noise * 16), (float)(noise * gains[0] * 8), (float)(noise * gains[1] * 8),
              (float)log (MAX (noise, 1e-3) * 100) / 4, (float)doubt / 2,
              (float)log1p (MIN (self->radius, 30)) / 4, (float)elongation[0] / 2,
              (float)elongation[1] / 2, (float)facts->noise.is_linear / 2 },
          sizeof self->hints);
  return TRUE;
}

void
acuity_inverse_clear (AcuityInverse *self)
{
  for (int i = 0; i < ACUITY_INVERSE_FILTERS; i++)
    g_clear_pointer (&self->filters[i], acuity_prepared_kernel_free);
}
