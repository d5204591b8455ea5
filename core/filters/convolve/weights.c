#include "core/filters/convolve/weights.h"

#include "core/error.h"

#define MAX_MASS 1e18

/* A kernel averages when nearly all of its weight has one sign. That takes in a measured
 * point-spread function, whose noise dips under zero, and leaves out sharpening. */
#define AVERAGING_SHARE 0.9

gboolean
acuity_kernel_averages (const AcuityKernel *kernel)
{
  return fabs (acuity_kernel_sum (kernel)) > AVERAGING_SHARE * acuity_kernel_mass (kernel);
}

static void
reverse (float *values, gsize count)
{
  for (gsize i = 0; i < count / 2; i++)
    {
      float first = values[i];

      values[i] = values[count - 1 - i];
      values[count - 1 - i] = first;
    }
}

/* Far tails would make subnormal products, which are slow on many processors. */
static void
drop_specks (float *values, gsize count, double mass)
{
  for (gsize i = 0; i < count; i++)
    if (fabsf (values[i]) < 1e-24 * mass)
      values[i] = 0.0F;
}

AcuityPreparedKernel *
acuity_prepared_kernel_new (const AcuityKernel *kernel, gboolean normalize, gboolean flip,
                            GError **error)
{
  gsize count = acuity_kernel_count (kernel);
  double total = acuity_kernel_sum (kernel);
  double mass = acuity_kernel_mass (kernel);
  double divisor = normalize && fabs (total) > ACUITY_NEGLIGIBLE_SUM * mass ? total : 1.0;
  AcuityPreparedKernel *prepared;
  float *taps;
  float *row;
  float *column;

  if (!(mass / fabs (divisor) <= MAX_MASS))
    {
      acuity_refuse (error, _ ("The kernel's weights must be finite, and add up to under 1e18."));
      return NULL;
    }

  taps = acuity_host_allocate (sizeof *taps * (count + kernel->width + kernel->height), error);
  if (!taps)
    return NULL;
  row = taps + count;
  column = row + kernel->width;
  prepared = g_new (AcuityPreparedKernel, 1);
  *prepared = (AcuityPreparedKernel){
    .weights.taps = { taps, kernel->width, kernel->height, kernel->width },
    .left = (kernel->width - !!flip) / 2,
    .top = (kernel->height - !!flip) / 2,
    .total = total / divisor,
    .mass = mass / fabs (divisor),
    .averages = acuity_kernel_averages (kernel),
    .memory = taps,
  };

  for (gsize i = 0; i < count; i++)
    taps[flip ? count - 1 - i : i] = (float)(kernel->values[i] / divisor);
  drop_specks (taps, count, prepared->mass);

  if (acuity_kernel_separate (kernel, divisor, row, column))
    {
      drop_specks (row, kernel->width, prepared->mass);
      drop_specks (column, kernel->height, 1.0);
      if (flip)
        {
          reverse (row, kernel->width);
          reverse (column, kernel->height);
        }
      prepared->weights.row = row;
      prepared->weights.column = column;
    }
  return prepared;
}

gboolean
acuity_prepared_kernel_sum_areas (AcuityPreparedKernel *kernel, GError **error)
{
  AcuityTaps taps = kernel->weights.taps;
  gsize pitch = (gsize)taps.width + 1;

  kernel->summed_area
      = acuity_host_allocate_zeros (sizeof (double) * pitch * (taps.height + 1), error);
  for (int y = 0; kernel->summed_area && y < taps.height; y++)
    {
      double *above = kernel->summed_area + y * pitch + 1;
      double row_sum = 0.0;

      for (int x = 0; x < taps.width; x++)
        {
          row_sum += taps.values[y * taps.pitch + x];
          above[pitch + x] = above[x] + row_sum;
        }
    }
  return kernel->summed_area != NULL;
}

void
acuity_prepared_kernel_free (AcuityPreparedKernel *kernel)
{
  acuity_host_release (kernel->summed_area);
  acuity_host_release (kernel->memory);
  g_free (kernel);
}
