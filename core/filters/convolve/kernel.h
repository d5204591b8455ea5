/* A convolution kernel: a matrix of weights. */
#pragma once

#include <glib.h>

#define ACUITY_KERNEL_MAX_SIZE 4095

typedef struct
{
  int width, height;
  double *values; /* Row by row. */
} AcuityKernel;

/* All zeros. Refuses a size over the limit. */
AcuityKernel *acuity_kernel_new (int width, int height, GError **error);
AcuityKernel *acuity_kernel_new_product (const double *row, int width, const double *column,
                                         int height, GError **error);
void acuity_kernel_free (AcuityKernel *kernel);

static inline gsize
acuity_kernel_count (const AcuityKernel *kernel)
{
  return (gsize)kernel->width * kernel->height;
}

static inline double *
acuity_kernel_at (const AcuityKernel *kernel, int x, int y)
{
  return kernel->values + (gsize)y * kernel->width + x;
}

double acuity_kernel_sum (const AcuityKernel *kernel);
/* The sum of the weights' absolute values. */
double acuity_kernel_mass (const AcuityKernel *kernel);
void acuity_kernel_scale (AcuityKernel *kernel, double factor);

/* Whether the kernel is the product of a row and a column. If so, fills in those of the kernel over
 * `divisor`. */
gboolean acuity_kernel_separate (const AcuityKernel *kernel, double divisor, float *row,
                                 float *column);

/* One row a line, with enough digits to be read back exactly, under any locale. */
char *acuity_kernel_to_text (const AcuityKernel *kernel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityKernel, acuity_kernel_free)
