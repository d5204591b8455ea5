/* Denoise Photo from pixels to pixels, on scenes whose noise is known. */
#include "core/backend.h"
#include "core/filters/photo/denoise.h"
#include "tests/core/support.h"

#define LEVEL (1.0 / 255)

static double
normal (void)
{
  return sqrt (-2 * log (1 - g_random_double ())) * cos (2 * G_PI * g_random_double ());
}

/* Squares of many greys and a few colours. */
static Picture *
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

/* Noise of this deviation, summed over boxes `width` across, in the colour channels. */
static Picture *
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

static double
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

static AcuityPhotoNoise
measure (const Picture *picture)
{
  AcuitySurface source = picture_surface (picture);
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (2);
  g_autoptr (GBytes) noise = acuity_photo_filter.measure (
      &(AcuityTask){ .inputs = &(AcuityLayer){ &source, encoded_format (picture) } }, &job, NULL);

  return *(const AcuityPhotoNoise *)g_bytes_get_data (noise, NULL);
}

typedef struct
{
  AcuityPhotoSettings settings;
  const AcuityPhotoNoise *noise; /* NULL has it measured. */
  const AcuityBackend *backend;
} Request;

static Request
request_for (const AcuityBackend *backend, AcuityPhotoQuality quality)
{
  Request request = { .backend = backend };

  acuity_params_init (acuity_photo_params, &request.settings);
  request.settings.quality = quality;
  return request;
}

static void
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

static Picture *
denoise (const Request *request, const Picture *noisy)
{
  Picture *result = picture_new (noisy->width, noisy->height, noisy->channels);

  denoise_into (request, noisy, (AcuityRect){ 0, 0, noisy->width, noisy->height },
                (AcuityJob)ACUITY_JOB_INIT (1), result);
  return result;
}

/* ---- Measuring ---- */

static void
assert_deviation (float variance, double expected, double tolerance)
{
  g_assert_cmpfloat_with_epsilon (sqrtf (variance) / expected, 1, tolerance);
}

static void
test_white_noise (void)
{
  g_autoptr (Picture) scene = scene_new (300, 260, 3);

  for (int sigma = 2; sigma <= 50; sigma *= 5)
    {
      g_autoptr (Picture) noisy = with_noise (scene, sigma * LEVEL, 1);
      AcuityPhotoNoise noise = measure (noisy);

      for (int plane = 0; plane < 3; plane++)
        {
          AcuityPhotoSummary summary = acuity_photo_noise_summarize (&noise, plane);

          assert_deviation (summary.overall, sigma * LEVEL, 0.06);
          assert_deviation (summary.by_scale[2], sigma * LEVEL, 0.25);
        }
    }
}

/* A layer that is sampled, and whose first rows are blank. */
static void
test_large_layer (void)
{
  g_autoptr (Picture) scene = scene_new (1500, 1100, 1);
  g_autoptr (Picture) noisy = with_noise (scene, 8 * LEVEL, 1);
  AcuityPhotoNoise noise;

  picture_fill_channel (noisy, 0, (AcuityRect){ 0, 0, 1500, 800 }, 1);
  noise = measure (noisy);
  assert_deviation (acuity_photo_noise_summarize (&noise, 0).overall, 8 * LEVEL, 0.06);
}

/* A deviation that grows with the root of the value, and is in the luminance alone. */
static void
test_noise_by_brightness (void)
{
  g_autoptr (Picture) picture = scene_new (400, 300, 3);
  AcuityPhotoNoise noise;

  for (float *pixel = picture->values; pixel < picture->values + picture_count (picture);
       pixel += 3)
    {
      double change = 0.04 * sqrt ((pixel[0] + pixel[1] + pixel[2]) / 3.0) * normal ();

      for (int c = 0; c < 3; c++)
        pixel[c] += change;
    }
  noise = measure (picture);
  for (int tone = 2; tone < 10; tone++)
    {
      assert_deviation (acuity_photo_pixel_variance (noise.tones[tone].bands[0]),
                        0.04 * sqrt (3 * (tone + 0.5) / PHOTO_TONES), 0.15);
      g_assert_cmpfloat (acuity_photo_pixel_variance (noise.tones[tone].bands[1]), <, 1e-8);
    }
}

static void
test_correlated_noise (void)
{
  g_autoptr (Picture) scene = scene_new (400, 300, 3);
  g_autoptr (Picture) noisy = with_noise (scene, 10 * LEVEL, 2);
  AcuityPhotoNoise noise = measure (noisy);
  AcuityPhotoSummary summary = acuity_photo_noise_summarize (&noise, 0);

  assert_deviation (summary.overall, 10 * LEVEL, 0.15);
  g_assert_cmpfloat (summary.by_scale[1], >, 10 * summary.by_scale[0]);
}

static void
test_blotches (void)
{
  g_autoptr (Picture) scene = scene_new (300, 260, 3);
  g_autoptr (Picture) blotched = with_noise (scene, 4 * LEVEL, 10);
  g_autoptr (Picture) noisy = NULL;
  g_autoptr (Picture) result = NULL;
  Request request = request_for (acuity_cpu_backend (), ACUITY_PHOTO_FAST);

  for (gsize i = 0; i < picture_count (scene); i += 3)
    {
      float grey = 0;

      for (int c = 0; c < 3; c++)
        grey += (blotched->values[i + c] - scene->values[i + c]) / 3;
      for (int c = 0; c < 3; c++)
        blotched->values[i + c] -= grey;
    }
  noisy = with_noise (blotched, 5 * LEVEL, 1);
  result = denoise (&request, noisy);
  g_assert_cmpfloat (rms_error (result, scene), <, 0.8 * rms_error (blotched, scene));
}

/* Plain averaging would leave 0.4 deviations in the black, and take as much from the white. */
static void
test_clipped_noise (void)
{
  g_autoptr (Picture) scene = scene_new (260, 200, 1);
  g_autoptr (Picture) noisy = NULL;
  g_autoptr (Picture) result = NULL;
  Request request = request_for (acuity_cpu_backend (), ACUITY_PHOTO_FAST);
  AcuityPhotoNoise noise;

  picture_fill_channel (scene, 0, (AcuityRect){ 0, 0, 50, 50 }, 0);
  picture_fill_channel (scene, 0, (AcuityRect){ 50, 0, 50, 50 }, 1);
  noisy = with_noise (scene, 25 * LEVEL, 1);
  for (gsize i = 0; i < picture_count (noisy); i++)
    noisy->values[i] = CLAMP (noisy->values[i], 0, 1);
  noise = measure (noisy);
  request.noise = &noise;
  picture_fill_channel (noisy, 0, (AcuityRect){ 200, 150, 20, 20 }, 3); /* As if it was missed. */
  result = denoise (&request, noisy);
  g_assert_cmpfloat_with_epsilon (*picture_at (result, 210, 160), 3, 0.05);
  for (int side = 0; side < 2; side++)
    {
      double mean = 0;

      for (int i = 0; i < 900; i++)
        mean += *picture_at (result, 50 * side + 10 + i % 30, 10 + i / 30) / 900;
      g_assert_cmpfloat_with_epsilon (mean, side, 3 * LEVEL);
    }
}

/* ---- On each back end ---- */

static void
test_removes_noise (const AcuityBackend *backend)
{
  for (int quality = ACUITY_PHOTO_BEST; quality <= ACUITY_PHOTO_FAST; quality++)
    {
      g_autoptr (Picture) scene = scene_new (100, 80, quality == ACUITY_PHOTO_BEST ? 1 : 3);
      g_autoptr (Picture) noisy = with_noise (scene, 15 * LEVEL, 1);
      Request request = request_for (backend, quality);
      g_autoptr (Picture) result = denoise (&request, noisy);
      g_autoptr (Picture) usual = NULL;

      request.backend = acuity_cpu_backend ();
      usual = denoise (&request, noisy);
      g_assert_cmpfloat (rms_error (result, scene), <, 3 * LEVEL);
      g_assert_cmpfloat (rms_error (result, usual), <, 0.15 * LEVEL);
    }
}

/* The noise is correlated, so that the coarse picture is used too. */
static void
test_has_no_seams (const AcuityBackend *backend)
{
  g_autoptr (Picture) scene = scene_new (131, 103, 4);
  g_autoptr (Picture) noisy = with_noise (scene, 10 * LEVEL, 2);
  Request request = request_for (backend, ACUITY_PHOTO_FAST);
  g_autoptr (Picture) whole = denoise (&request, noisy);
  g_autoptr (Picture) pieces = picture_new (131, 103, 4);
  AcuityJob threaded = ACUITY_JOB_INIT (3);
  AcuityJob tiled = ACUITY_JOB_INIT (2);
  AcuityPhotoNoise noise = measure (noisy);

  g_assert_cmpfloat (noise.blotches[1][0], >, 0);
  tiled.tile_width = 47;
  tiled.tile_height = 61;
  denoise_into (&request, noisy, (AcuityRect){ 0, 0, 53, 103 }, threaded, pieces);
  request.noise = &noise;
  denoise_into (&request, noisy, (AcuityRect){ 53, 0, 78, 103 }, tiled, pieces);
  assert_pictures_match (pieces, whole, 0, 0);
}

static void
test_tiny_layers (const AcuityBackend *backend)
{
  const int sizes[][3] = { { 1, 1, 3 }, { 7, 3, 2 }, { 1, 40, 1 }, { 9, 9, 4 } };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (Picture) scene = scene_new (sizes[i][0], sizes[i][1], sizes[i][2]);
      g_autoptr (Picture) noisy = with_noise (scene, 10 * LEVEL, 1);
      Request request = request_for (backend, ACUITY_PHOTO_FAST);
      g_autoptr (Picture) measured = denoise (&request, noisy);
      g_autoptr (Picture) given = NULL;

      request.settings.noise = ACUITY_PHOTO_NOISE_MANUAL;
      given = denoise (&request, noisy);
      g_assert_cmpfloat (rms_error (measured, scene), <=, rms_error (noisy, scene) + 1e-6);
      g_assert_cmpfloat (rms_error (given, scene), <=, rms_error (noisy, scene) + 1e-6);
    }
}

/* Highlights stay, values that are no numbers stay where they are, and hidden ones do no harm. */
static void
test_extreme_values (const AcuityBackend *backend)
{
  g_autoptr (Picture) scene = scene_new (90, 70, 2);
  g_autoptr (Picture) noisy = NULL;
  g_autoptr (Picture) result = NULL;
  Request request = request_for (backend, ACUITY_PHOTO_FAST);

  picture_fill_channel (scene, 0, (AcuityRect){ 5, 5, 20, 20 }, 40);
  picture_fill_channel (scene, 0, (AcuityRect){ 5, 40, 20, 20 }, -0.5F);
  picture_fill_channel (scene, 1, (AcuityRect){ 30, 0, 30, 70 }, 0.25F);
  noisy = with_noise (scene, 5 * LEVEL, 1);
  *picture_at (noisy, 50, 20) = *picture_at (scene, 50, 20) = NAN;
  *picture_at (noisy, 50, 50) = *picture_at (scene, 50, 50) = 0x1p100F;
  picture_fill_channel (noisy, 0, (AcuityRect){ 70, 10, 12, 12 }, INFINITY);
  picture_fill_channel (noisy, 1, (AcuityRect){ 70, 10, 12, 12 }, 0);
  result = denoise (&request, noisy);
  for (int i = 0; i < 12 * 12; i++)
    g_assert_cmpfloat (*picture_at (result, 70 + i % 12, 10 + i / 12), ==, INFINITY);
  picture_fill_channel (result, 0, (AcuityRect){ 70, 10, 12, 12 }, 0);
  for (int channel = 0; channel < 2; channel++)
    picture_fill_channel (scene, channel, (AcuityRect){ 70, 10, 12, 12 }, 0);
  /* Where a block has no like, as at a corner, its noise stays. */
  assert_pictures_match (result, scene, 5 * 5 * LEVEL, 0);
  *picture_at (result, 50, 20) = *picture_at (scene, 50, 20) = 0;
  g_assert_cmpfloat (rms_error (result, scene), <, 1.5 * LEVEL);
}

static void
test_changes_nothing (const AcuityBackend *backend)
{
  g_autoptr (Picture) drawn = scene_new (90, 70, 3);
  g_autoptr (Picture) noisy = with_noise (drawn, 10 * LEVEL, 1);
  Request request = request_for (backend, ACUITY_PHOTO_FAST);
  g_autoptr (Picture) without_noise = denoise (&request, drawn);
  g_autoptr (Picture) without_strength = NULL;

  request.settings.luma = request.settings.chroma = 0;
  without_strength = denoise (&request, noisy);
  assert_pictures_match (without_noise, drawn, 1e-6, 0);
  assert_pictures_match (without_strength, noisy, 1e-6, 0);
}

/* A disc's rim is about as clean as it is in the whole picture, no darker, and alike in any tiles.
 */
static void
test_cut_out (const AcuityBackend *backend)
{
  const AcuityRect all = { 0, 0, 120, 70 };
  g_autoptr (Picture) scene = scene_new (all.width, all.height, 2);
  g_autoptr (Picture) noisy = with_noise (scene, 20 * LEVEL, 1);
  g_autoptr (Picture) tiled = picture_new (all.width, all.height, 2);
  const AcuityPhotoNoise noise = measure (noisy);
  Request request = request_for (backend, ACUITY_PHOTO_FAST);
  g_autoptr (Picture) whole = denoise (&request, noisy);
  g_autoptr (Picture) cut = NULL;
  double squares[2] = { 0 };
  double shift = 0;
  int count = 0;

  for (int y = 0; y < all.height; y++)
    for (int x = 0; x < all.width; x++)
      picture_at (noisy, x, y)[1] = hypot (x - 60, y - 35) < 32;
  request.noise = &noise;
  cut = denoise (&request, noisy);
  denoise_into (&request, noisy, all, (AcuityJob){ 2, 1 << 28, 1 << 28, 43, 70 }, tiled);
  assert_pictures_match (tiled, cut, 0, 0);

  for (int y = 0; y < all.height; y++)
    for (int x = 0; x < all.width; x++)
      if (hypot (x - 60, y - 35) >= 31 && picture_at (noisy, x, y)[1] > 0)
        {
          squares[0] += pow (*picture_at (whole, x, y) - *picture_at (scene, x, y), 2);
          squares[1] += pow (*picture_at (cut, x, y) - *picture_at (scene, x, y), 2);
          shift += *picture_at (cut, x, y) - *picture_at (whole, x, y);
          count++;
        }
  g_assert_cmpfloat (sqrt (squares[1] / count), <, sqrt (squares[0] / count) + 5 * LEVEL);
  g_assert_cmpfloat (fabs (shift / count), <, 3 * LEVEL);
}

/* Wherever it lies, and whatever is hidden around it. */
static void
test_small_subject (void)
{
  const AcuityRect all = { 0, 0, 2500, 1700 };
  g_autoptr (Picture) scene = scene_new (100, 90, 2);
  g_autoptr (Picture) subject = with_noise (scene, 10 * LEVEL, 1);
  g_autoptr (Picture) layer = picture_new (all.width, all.height, 2);
  AcuityPhotoNoise noise;

  picture_fill_channel (layer, 0, all, 0.5F);
  for (int turn = 0; turn < 5; turn++)
    {
      picture_fill_channel (layer, 1, all, 0);
      for (int y = 0; y < subject->height; y++)
        memcpy (picture_at (layer, 600 * turn, 402 * turn + y), picture_at (subject, 0, y),
                sizeof (float) * 2 * subject->width);
      noise = measure (layer);
      g_assert_cmpfloat_with_epsilon (sqrtf (acuity_photo_noise_summarize (&noise, 0).overall),
                                      10 * LEVEL, 1.5 * LEVEL);
    }
  picture_fill_channel (layer, 1, all, 0);
  noise = measure (layer);
  g_assert_cmpfloat (acuity_photo_noise_summarize (&noise, 0).overall, ==, 0);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/noise/white", test_white_noise);
  g_test_add_func ("/noise/large-layer", test_large_layer);
  g_test_add_func ("/noise/small-subject", test_small_subject);
  g_test_add_func ("/noise/by-brightness", test_noise_by_brightness);
  g_test_add_func ("/noise/correlated", test_correlated_noise);
  g_test_add_func ("/noise/blotches", test_blotches);
  g_test_add_func ("/noise/clipped", test_clipped_noise);
  tests_add_for_backends ("removes-noise", test_removes_noise);
  tests_add_for_backends ("has-no-seams", test_has_no_seams);
  tests_add_for_backends ("tiny-layers", test_tiny_layers);
  tests_add_for_backends ("extreme-values", test_extreme_values);
  tests_add_for_backends ("cut-out", test_cut_out);
  tests_add_for_backends ("changes-nothing", test_changes_nothing);
  return g_test_run ();
}
