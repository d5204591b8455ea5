#include "core/filters/convolve/kernel.h"

#include "core/error.h"
#include "core/memory.h"

#include <math.h>

AcuityKernel *
acuity_kernel_new (int width, int height, GError **error)
{
  AcuityKernel *kernel;
  double *values;

  if (width > ACUITY_KERNEL_MAX_SIZE || height > ACUITY_KERNEL_MAX_SIZE)
    {
      acuity_refuse (error, _ ("The kernel would be %d × %d; the limit is %d a side."), width,
                     height, ACUITY_KERNEL_MAX_SIZE);
      return NULL;
    }
  values = acuity_host_allocate_zeros (sizeof *values * width * height, error);
  if (!values)
    return NULL;
  kernel = g_new (AcuityKernel, 1);
  *kernel = (AcuityKernel){ width, height, values };
  return kernel;
}

AcuityKernel *
acuity_kernel_new_product (const double *row, int width, const double *column, int height,
                           GError **error)
{
  AcuityKernel *kernel = acuity_kernel_new (width, height, error);

  for (int y = 0; kernel && y < height; y++)
    for (int x = 0; x < width; x++)
      *acuity_kernel_at (kernel, x, y) = row[x] * column[y];
  return kernel;
}

void
acuity_kernel_free (AcuityKernel *kernel)
{
  acuity_host_release (kernel->values);
  g_free (kernel);
}

double
acuity_kernel_sum (const AcuityKernel *kernel)
{
  double sum = 0.0;

  for (gsize i = 0; i < acuity_kernel_count (kernel); i++)
    sum += kernel->values[i];
  return sum;
}

double
acuity_kernel_mass (const AcuityKernel *kernel)
{
  double mass = 0.0;

  for (gsize i = 0; i < acuity_kernel_count (kernel); i++)
    mass += fabs (kernel->values[i]);
  return mass;
}

void
acuity_kernel_scale (AcuityKernel *kernel, double factor)
{
  for (gsize i = 0; i < acuity_kernel_count (kernel); i++)
    kernel->values[i] *= factor;
}

/* A matrix of rank one is the product of the row and the column through its largest weight. Each
 * weight is compared with its own size, since a small error on a tail shows beside a sun. */
gboolean
acuity_kernel_separate (const AcuityKernel *kernel, double divisor, float *row, float *column)
{
  const double tolerance = 5e-7;
  gsize peak = 0;
  const double *peak_row;
  int peak_x;

  for (gsize i = 0; i < acuity_kernel_count (kernel); i++)
    if (fabs (kernel->values[i]) > fabs (kernel->values[peak]))
      peak = i;
  if (kernel->values[peak] == 0.0)
    return FALSE;
  peak_x = (int)(peak % kernel->width);
  peak_row = kernel->values + peak - peak_x;

  for (int y = 0; y < kernel->height; y++)
    {
      double factor = *acuity_kernel_at (kernel, peak_x, y) / kernel->values[peak];

      for (int x = 0; x < kernel->width; x++)
        {
          double weight = *acuity_kernel_at (kernel, x, y);

          if (fabs (weight - factor * peak_row[x]) > tolerance * fabs (weight))
            return FALSE;
        }
      column[y] = (float)factor;
    }
  for (int x = 0; x < kernel->width; x++)
    row[x] = (float)(peak_row[x] / divisor);
  return TRUE;
}

char *
acuity_kernel_to_text (const AcuityKernel *kernel)
{
  GString *text = g_string_new (NULL);
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  for (gsize i = 0; i < acuity_kernel_count (kernel); i++)
    {
      double weight = kernel->values[i];

      /* The short form keeps 0.1 as it was typed. */
      if (g_ascii_strtod (g_ascii_formatd (number, sizeof number, "%.15g", weight), NULL) != weight)
        g_ascii_dtostr (number, sizeof number, weight);
      g_string_append (text, number);
      g_string_append_c (text, (i + 1) % kernel->width ? ' ' : '\n');
    }
  return g_string_free (text, FALSE);
}
