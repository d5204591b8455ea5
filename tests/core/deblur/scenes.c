#include "tests/core/deblur/scenes.h"

#include "core/filters/convolve/parse.h"

Picture *
leaves_new (int width, int height, int channels)
{
  Picture *picture = picture_new_random (width, height, channels, 0.5, 0.5);
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  for (int i = 0; i < width * height / 150; i++)
    {
      const double radius = MIN (3 / sqrt (g_rand_double_range (random, 1e-3, 1)), 30);
      const double centre[] = { g_rand_double (random) * width, g_rand_double (random) * height };
      const double grey = g_rand_double_range (random, 0.2, 0.8);
      const double tint = g_rand_double_range (random, -0.1, 0.1);

      for (int y = (int)MAX (centre[1] - radius - 1, 0); y < MIN (centre[1] + radius + 1, height);
           y++)
        for (int x = (int)MAX (centre[0] - radius - 1, 0); x < MIN (centre[0] + radius + 1, width);
             x++)
          for (int c = 0; c < acuity_color_channels (channels); c++)
            picture_at (picture, x, y)[c]
                += (float)(CLAMP (radius + 0.5 - hypot (x - centre[0], y - centre[1]), 0, 1)
                           * (grey + (c - 1) * tint - picture_at (picture, x, y)[c]));
    }
  if (acuity_has_alpha (channels))
    picture_fill_channel (picture, channels - 1, (AcuityRect){ 0, 0, width, height }, 1);
  return picture;
}

AcuityKernel *
kernel_from (const char *text)
{
  return acuity_kernel_parse (text, strlen (text), NULL);
}

AcuityKernel *
shake_new (void)
{
  AcuityKernel *kernel = acuity_kernel_new (15, 15, NULL);

  for (int i = -50; i <= 50; i++)
    for (int y = 0; y < 15; y++)
      for (int x = 0; x < 15; x++)
        *acuity_kernel_at (kernel, x, y) += exp (
            -2 * (pow (x - 7 - i / 10.0, 2) + pow (y - 7 - (i * i - 850) / 500.0 - i / 25.0, 2)));
  acuity_kernel_scale (kernel, 1 / acuity_kernel_sum (kernel));
  return kernel;
}

AcuityKernel *
bell_new (double sigma)
{
  const int reach = (int)(4 * sigma);
  AcuityKernel *kernel = acuity_kernel_new (2 * reach + 1, 2 * reach + 1, NULL);

  for (int y = -reach; y <= reach; y++)
    for (int x = -reach; x <= reach; x++)
      *acuity_kernel_at (kernel, reach + x, reach + y)
          = exp (-(x * x + y * y) / (2 * sigma * sigma));
  acuity_kernel_scale (kernel, 1 / acuity_kernel_sum (kernel));
  return kernel;
}

Picture *
blurred_new (const Picture *picture, const AcuityKernel *kernel, double noise)
{
  Picture *result = part_of (picture, (AcuityRect){ 0, 0, picture->width, picture->height });
  g_autoptr (GRand) random = g_rand_new_with_seed (8);
  const double total = acuity_kernel_sum (kernel);

  for (int y = 0; y < picture->height; y++)
    for (int x = 0; x < picture->width; x++)
      for (int c = 0; c < acuity_color_channels (picture->channels); c++)
        {
          const double size = sqrt (-2 * log (1 - g_rand_double (random)));
          double sum = noise * total * size * cos (2 * G_PI * g_rand_double (random));

          for (int j = 0; j < kernel->height; j++)
            for (int i = 0; i < kernel->width; i++)
              sum += *acuity_kernel_at (kernel, i, j)
                     * picture_at (picture,
                                   CLAMP (x + kernel->width / 2 - i, 0, picture->width - 1),
                                   CLAMP (y + kernel->height / 2 - j, 0, picture->height - 1))[c];
          picture_at (result, x, y)[c] = (float)(sum / total);
        }
  return result;
}

Picture *
part_of (const Picture *picture, AcuityRect rect)
{
  Picture *part = picture_new (rect.width, rect.height, picture->channels);

  for (int y = 0; y < rect.height; y++)
    memcpy (picture_at (part, 0, y), picture_at (picture, rect.x, rect.y + y),
            sizeof (float) * rect.width * picture->channels);
  return part;
}

double
rms_within (const Picture *one, const Picture *other, AcuityRect rect)
{
  const int colors = acuity_color_channels (one->channels);
  double sum = 0;

  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x++)
      for (int c = 0; c < colors; c++)
        sum += pow (picture_at (one, x, y)[c] - picture_at (other, x, y)[c], 2);
  return sqrt (sum / rect.width / rect.height / colors);
}

double
rms_of (const Picture *one, const Picture *other)
{
  return rms_within (one, other, (AcuityRect){ 0, 0, one->width, one->height });
}

Request
request_for (const AcuityBackend *backend, AcuityDeblurMethod method, const AcuityKernel *kernel)
{
  Request request = { .backend = backend, ACUITY_JOB_INIT (1) };

  acuity_params_init (acuity_deblur_params, &request.settings);
  request.settings.method = method;
  request.settings.source.space = ACUITY_SPACE_PERCEPTUAL;
  if (kernel)
    {
      request.settings.source.shape = ACUITY_DEBLUR_GIVEN + ACUITY_SHAPE_MATRIX;
      g_free (request.settings.source.kernel);
      request.settings.source.kernel = acuity_kernel_to_text (kernel);
    }
  return request;
}

void
request_clear (Request *request)
{
  acuity_params_clear (acuity_deblur_params, &request->settings);
  g_clear_pointer (&request->facts, g_bytes_unref);
}

static const Babl *
encoded_format (const Picture *picture)
{
  static const char *const names[] = { "Y' float", "Y'A float", "R'G'B' float", "R'G'B'A float" };

  return babl_format (names[picture->channels - 1]);
}

gboolean
measure (Request *request, const Picture *picture, GError **error)
{
  const AcuitySurface source = picture_surface (picture);
  const AcuitySurface selection
      = picture_surface (request->selection ? request->selection : picture);
  const AcuityLayer inputs[] = { { &source, encoded_format (picture) },
                                 { NULL },
                                 { &selection, babl_format ("Y float"), .is_coverage = TRUE } };

  g_clear_pointer (&request->facts, g_bytes_unref);
  request->facts = acuity_deblur_measure (&(AcuityTask){ &acuity_deblur_filter, &request->settings,
                                                         inputs, request->selection ? 3 : 1 },
                                          &request->job, error);
  return request->facts != NULL;
}

gboolean
deblur_into (Request *request, const Picture *picture, AcuityRect area, Picture *result,
             GError **error)
{
  const AcuitySurface source = picture_surface (picture);
  const AcuitySurface sink = picture_surface (result);
  const AcuityLayer layer = { &source, encoded_format (picture) };

  return (request->facts || measure (request, picture, error))
         && run_task ((AcuityTask){ &acuity_deblur_filter,
                                    &request->settings,
                                    &layer,
                                    1,
                                    { &sink, layer.format },
                                    area,
                                    g_bytes_ref (request->facts) },
                      request->backend, &request->job, error);
}

Picture *
deblur (Request *request, const Picture *picture)
{
  Picture *result = picture_new (picture->width, picture->height, picture->channels);
  g_autoptr (GError) error = NULL;

  deblur_into (request, picture, (AcuityRect){ 0, 0, picture->width, picture->height }, result,
               &error);
  g_assert_no_error (error);
  return result;
}
