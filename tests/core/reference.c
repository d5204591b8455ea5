#include "tests/core/reference.h"

#include "core/backend.h"

AcuityKernel *
kernel_new_random (int width, int height, double low, gboolean separable)
{
  AcuityKernel *kernel = acuity_kernel_new (width, height, NULL);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      *acuity_kernel_at (kernel, x, y) = separable && x > 0 && y > 0
                                             ? kernel->values[x] * *acuity_kernel_at (kernel, 0, y)
                                             : g_random_double_range (low, 1.0);
  if (separable)
    kernel->values[0] = 1.0;
  return kernel;
}

AcuityConvolveSettings
default_settings (void)
{
  AcuityConvolveSettings settings = { 0 };

  acuity_params_init (acuity_convolve_params, &settings);
  acuity_convolve_settings_clear (&settings);
  return settings;
}

/* The pixel that stands for position `i`, or -1. */
static int
source_index (int i, int size, AcuityBorder border)
{
  while (i < 0 || i >= size)
    if (border == ACUITY_BORDER_REPLICATE)
      i = i < 0 ? 0 : size - 1;
    else if (border == ACUITY_BORDER_MIRROR)
      i = i < 0 ? -1 - i : 2 * size - 1 - i;
    else if (border == ACUITY_BORDER_WRAP)
      i += i < 0 ? size : -size;
    else
      return -1;
  return i;
}

typedef struct
{
  const Picture *picture;
  const AcuityKernel *kernel;
  const AcuityConvolveSettings *settings;
  double scale, total, mass;
} Reference;

typedef struct
{
  double s[4], plain[4], e[4]; /* Of colour times alpha, and of alpha. */
  double u, count;
} Sums;

static Sums
sum_window (const Reference *reference, int x, int y)
{
  const Picture *picture = reference->picture;
  const AcuityKernel *kernel = reference->kernel;
  int direction = reference->settings->flip ? -1 : 1;
  int last = picture->channels - 1;
  Sums sums = { 0 };

  for (int j = 0; j < kernel->height; j++)
    {
      int row = source_index (y + direction * (j - kernel->height / 2), picture->height,
                              reference->settings->border);

      for (int i = 0; row >= 0 && i < kernel->width; i++)
        {
          int column = source_index (x + direction * (i - kernel->width / 2), picture->width,
                                     reference->settings->border);
          double weight = *acuity_kernel_at (kernel, i, j) * reference->scale;

          if (column < 0)
            continue;
          sums.u += weight;
          sums.count++;
          for (int c = 0; c <= last; c++)
            {
              const float *pixel = picture_at (picture, column, row);
              double alpha = last % 2 && c < last ? pixel[last] : 1.0;
              double value = alpha == 0.0 ? 0.0 : pixel[c] * alpha;

              sums.s[c] += weight * value;
              sums.plain[c] += value;
              sums.e[c] += value * value;
            }
        }
    }
  return sums;
}

static void
apply_border (const Reference *reference, Sums *sums)
{
  AcuityBorder border = reference->settings->border;
  double total = reference->total;

  if (border != ACUITY_BORDER_CLEAN && border != ACUITY_BORDER_MEAN)
    return;
  for (int c = 0; c < 4; c++)
    if (border == ACUITY_BORDER_CLEAN
        && MIN (fabs (total), fabs (sums->u)) > 1e-6 * reference->mass)
      sums->s[c] *= total / sums->u;
    else
      sums->s[c] += (total - sums->u) * sums->plain[c] / sums->count;
  sums->u = total;
}

static void
reference_pixel (const Reference *reference, int x, int y, float *result)
{
  const AcuityConvolveSettings *settings = reference->settings;
  const float *own = picture_at (reference->picture, x, y);
  gboolean has_alpha = reference->picture->channels % 2 == 0;
  gboolean hmax = settings->response == ACUITY_RESPONSE_HMAX;
  gboolean averages = !hmax && fabs (reference->total) > 0.9 * reference->mass;
  int colors = reference->picture->channels - has_alpha;
  Sums sums = sum_window (reference, x, y);
  double alpha = 1.0;

  apply_border (reference, &sums);
  if (has_alpha)
    {
      alpha = averages ? sums.s[colors] / reference->total : own[colors];
      result[colors] = (float)CLAMP (alpha, 0.0, 1.0);
    }
  for (int c = 0; c < colors; c++)
    {
      double value = sums.s[c];

      if (hmax)
        value = sums.e[c] == 0.0 ? 0.0 : value / sqrt (sums.e[c]);
      else if (alpha <= 0.0)
        value *= 0.0; /* NaN and Inf reach clear pixels too. */
      else if (has_alpha && !averages)
        value = sums.u * own[c] + (value - own[c] * sums.s[colors]) / alpha;
      else
        value /= alpha;
      if (settings->response != ACUITY_RESPONSE_LINEAR)
        value = fabs (value);
      result[c] = isfinite (value) ? (float)(value * settings->gain + settings->offset) : NAN;
    }
}

Picture *
convolve_reference (const Picture *picture, const AcuityKernel *kernel,
                    const AcuityConvolveSettings *settings)
{
  Picture *result = picture_new (picture->width, picture->height, picture->channels);
  Reference reference = { picture, kernel, settings, 1.0 };

  for (gsize i = 0; i < acuity_kernel_count (kernel); i++)
    {
      reference.total += kernel->values[i];
      reference.mass += fabs (kernel->values[i]);
    }
  if (settings->normalize && fabs (reference.total) > 1e-6 * reference.mass)
    reference.scale = 1.0 / reference.total;
  reference.total *= reference.scale;
  reference.mass *= fabs (reference.scale);

  for (int y = 0; y < picture->height; y++)
    for (int x = 0; x < picture->width; x++)
      reference_pixel (&reference, x, y, picture_at (result, x, y));
  return result;
}

gboolean
convolve_surface (const AcuityKernel *kernel, AcuityConvolveSettings settings,
                  AcuityMethodKind method, AcuityLayer source, const AcuitySurface *sink,
                  AcuityRect area, const AcuityBackend *backend, AcuityJob *job, GError **error)
{
  settings.method = method;
  return run_task ((AcuityTask){ &acuity_convolve_filter,
                                 &settings,
                                 &source,
                                 1,
                                 { sink, source.format },
                                 area,
                                 g_bytes_new_static (kernel, sizeof *kernel) },
                   backend, job, error);
}

Picture *
convolve_core (const Picture *picture, const AcuityKernel *kernel,
               const AcuityConvolveSettings *settings, const AcuityBackend *backend,
               AcuityMethodKind method, AcuityJob *job, GError **error)
{
  g_auto (AcuityJob) own_job = ACUITY_JOB_INIT (2);
  g_autoptr (Picture) result = picture_new (picture->width, picture->height, picture->channels);
  AcuitySurface source = picture_surface (picture);
  AcuitySurface sink = picture_surface (result);

  return convolve_surface (kernel, *settings, method,
                           (AcuityLayer){ &source, picture_format (picture) }, &sink, sink.held,
                           backend, job ? job : &own_job, error)
             ? g_steal_pointer (&result)
             : NULL;
}
