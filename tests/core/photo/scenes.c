#include "tests/core/photo/scenes.h"

double
normal (void)
{
  return sqrt (-2 * log (1 - g_random_double ())) * cos (2 * G_PI * g_random_double ());
}

Picture *
scene_new (int width, int height, int channels)
{
  Picture *scene = picture_new (width, height, channels);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int c = 0; c < channels; c++)
        {
          int square = x / 43 * 5 + y / 37 * 3;

          picture_at (scene, x, y)[c]
              = channels % 2 == 0 && c == channels - 1
                    ? 1
                    : 0.15F + 0.06F * (square % 12) + 0.04F * (square % 3 == c);
        }
  return scene;
}

Picture *
with_noise (const Picture *scene, double deviation, int width)
{
  g_autoptr (Picture) white
      = picture_new (scene->width + width, scene->height + width, scene->channels);
  Picture *noisy = picture_new (scene->width, scene->height, scene->channels);

  memcpy (noisy->values, scene->values, picture_count (scene) * sizeof (float));
  for (gsize i = 0; i < picture_count (white); i++)
    white->values[i] = deviation * normal () / width;
  for (int y = 0; y < scene->height; y++)
    for (int x = 0; x < scene->width; x++)
      for (int c = 0; c < (scene->channels < 3 ? 1 : 3); c++)
        for (int i = 0; i < width * width; i++)
          picture_at (noisy, x, y)[c] += picture_at (white, x + i % width, y + i / width)[c];
  return noisy;
}

double
rms_error (const Picture *picture, const Picture *truth)
{
  double sum = 0;

  for (gsize i = 0; i < picture_count (truth); i++)
    sum += pow (picture->values[i] - truth->values[i], 2);
  return sqrt (sum / picture_count (truth));
}

static const Babl *
encoded_format (const Picture *picture)
{
  const char *const names[] = { "Y' float", "Y'A float", "R'G'B' float", "R'G'B'A float" };

  return babl_format (names[picture->channels - 1]);
}

AcuityPhotoNoise
measure (const Picture *picture)
{
  AcuitySurface source = picture_surface (picture);
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (2);
  g_autoptr (GBytes) noise = acuity_photo_filter.measure (
      &(AcuityTask){ .inputs = &(AcuityLayer){ &source, encoded_format (picture) } }, &job, NULL);

  return *(const AcuityPhotoNoise *)g_bytes_get_data (noise, NULL);
}

Request
request_for (const AcuityBackend *backend, AcuityPhotoMethodChoice method)
{
  Request request = { .backend = backend };

  acuity_params_init (acuity_photo_params, &request.settings);
  request.settings.method = method;
  request.settings.quality = ACUITY_PHOTO_FAST;
  return request;
}

void
denoise_into (const Request *request, const Picture *noisy, AcuityRect area, AcuityJob job,
              Picture *result)
{
  AcuitySurface source = picture_surface (noisy);
  AcuitySurface sink = picture_surface (result);
  g_autoptr (GError) error = NULL;

  run_task (
      (AcuityTask){ &acuity_photo_filter,
                    &request->settings,
                    &(AcuityLayer){ &source, encoded_format (noisy) },
                    1,
                    { &sink, encoded_format (noisy) },
                    area,
                    request->noise ? g_bytes_new (request->noise, sizeof *request->noise) : NULL },
      request->backend, &job, &error);
  g_assert_no_error (error);
}

Picture *
denoise (const Request *request, const Picture *noisy)
{
  Picture *result = picture_new (noisy->width, noisy->height, noisy->channels);

  denoise_into (request, noisy, (AcuityRect){ 0, 0, noisy->width, noisy->height },
                (AcuityJob)ACUITY_JOB_INIT (1), result);
  return result;
}
