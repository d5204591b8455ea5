/* Denoise Photo from pixels to pixels, by both methods and on each back end. */
#include "tests/core/photo/scenes.h"

static void
check_removes_noise (const AcuityBackend *backend, AcuityPhotoMethodChoice method)
{
  for (int quality = ACUITY_PHOTO_BEST; quality <= ACUITY_PHOTO_FAST; quality++)
    {
      g_autoptr (Picture) scene = scene_new (100, 80, quality == ACUITY_PHOTO_BEST ? 1 : 3);
      g_autoptr (Picture) noisy = with_noise (scene, 15 * LEVEL, 1);
      Request request = request_for (backend, method);
      g_autoptr (Picture) result = NULL;
      g_autoptr (Picture) usual = NULL;

      request.settings.quality = quality;
      result = denoise (&request, noisy);
      request.backend = acuity_cpu_backend ();
      usual = denoise (&request, noisy);
      g_assert_cmpfloat (rms_error (result, scene), <, 3 * LEVEL);
      g_assert_cmpfloat (rms_error (result, usual), <, 0.15 * LEVEL);
    }
}

/* The noise is correlated, so that the coarse picture is used too. */
static void
check_has_no_seams (const AcuityBackend *backend, AcuityPhotoMethodChoice method)
{
  g_autoptr (Picture) scene = scene_new (131, 103, 4);
  g_autoptr (Picture) noisy = with_noise (scene, 10 * LEVEL, 2);
  Request request = request_for (backend, method);
  g_autoptr (Picture) whole = NULL;
  g_autoptr (Picture) pieces = picture_new (131, 103, 4);
  AcuityJob threaded = ACUITY_JOB_INIT (3);
  AcuityJob tiled = ACUITY_JOB_INIT (2);
  AcuityPhotoNoise noise = measure (noisy);

  g_assert_cmpfloat (noise.tones[5].bands[1][0], >, 4 * noise.tones[5].bands[1][PHOTO_BANDS - 1]);
  request.settings.grain = 0.3;
  whole = denoise (&request, noisy);
  tiled.tile_width = 47;
  tiled.tile_height = 61;
  denoise_into (&request, noisy, (AcuityRect){ 0, 0, 53, 103 }, threaded, pieces);
  request.noise = &noise;
  denoise_into (&request, noisy, (AcuityRect){ 53, 0, 78, 103 }, tiled, pieces);
  assert_pictures_match (pieces, whole, 0, 0);
}

static void
check_tiny_layers (const AcuityBackend *backend, AcuityPhotoMethodChoice method)
{
  const int sizes[][3] = { { 1, 1, 3 }, { 7, 3, 2 }, { 1, 40, 1 }, { 9, 9, 4 } };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (Picture) scene = scene_new (sizes[i][0], sizes[i][1], sizes[i][2]);
      g_autoptr (Picture) noisy = with_noise (scene, 10 * LEVEL, 1);
      Request request = request_for (backend, method);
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
check_extreme_values (const AcuityBackend *backend, AcuityPhotoMethodChoice method)
{
  g_autoptr (Picture) scene = scene_new (90, 70, 2);
  g_autoptr (Picture) noisy = NULL;
  g_autoptr (Picture) result = NULL;
  Request request = request_for (backend, method);

  if (method == ACUITY_PHOTO_LEARNED)
    request.settings.quality = ACUITY_PHOTO_BEST;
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
check_changes_nothing (const AcuityBackend *backend, AcuityPhotoMethodChoice method)
{
  g_autoptr (Picture) drawn = scene_new (90, 70, 3);
  g_autoptr (Picture) noisy = with_noise (drawn, 10 * LEVEL, 1);
  Request request = request_for (backend, method);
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
check_cut_out (const AcuityBackend *backend, AcuityPhotoMethodChoice method)
{
  const AcuityRect all = { 0, 0, 120, 70 };
  g_autoptr (Picture) scene = scene_new (all.width, all.height, 2);
  g_autoptr (Picture) noisy = with_noise (scene, 20 * LEVEL, 1);
  g_autoptr (Picture) tiled = picture_new (all.width, all.height, 2);
  const AcuityPhotoNoise noise = measure (noisy);
  Request request = request_for (backend, method);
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

#define FOR_METHODS(name)                                                                          \
  static void test_##name (const AcuityBackend *backend)                                           \
  {                                                                                                \
    check_##name (backend, ACUITY_PHOTO_LEARNED);                                                  \
    check_##name (backend, ACUITY_PHOTO_BM3D);                                                     \
  }

FOR_METHODS (removes_noise)
FOR_METHODS (has_no_seams)
FOR_METHODS (tiny_layers)
FOR_METHODS (extreme_values)
FOR_METHODS (changes_nothing)
FOR_METHODS (cut_out)

/* Longer than the margins, so that a tile has only a part of it; and of an odd size. */
static void
test_far_tiles (const AcuityBackend *backend)
{
  const AcuityRect all = { 0, 0, 501, 7 };
  g_autoptr (Picture) scene = scene_new (all.width, all.height, 3);
  g_autoptr (Picture) noisy = with_noise (scene, 20 * LEVEL, 1);
  g_autoptr (Picture) tiled = picture_new (all.width, all.height, 3);
  g_autoptr (Picture) whole = NULL;
  Request request = request_for (backend, ACUITY_PHOTO_LEARNED);

  request.settings.quality = ACUITY_PHOTO_BEST;
  request.settings.noise = ACUITY_PHOTO_NOISE_MANUAL;
  request.settings.sigma = 20;
  whole = denoise (&request, noisy);
  denoise_into (&request, noisy, all, (AcuityJob){ 2, 1 << 28, 1 << 28, 245, 7 }, tiled);
  assert_pictures_match (tiled, whole, 0, 0);
  g_assert_cmpfloat (rms_error (whole, scene), <, 7 * LEVEL);
}

/* ---- What the settings mean ---- */

/* The deviation of the luminance's and of the colours' errors, in levels of white noise. */
static void
split_error (const Picture *picture, const Picture *truth, double errors[2])
{
  double luma = 0;

  for (gsize i = 0; i < picture_count (truth); i += 3)
    {
      double sum = 0;

      for (gsize c = i; c < i + 3; c++)
        sum += picture->values[c] - truth->values[c];
      luma += sum * sum / (double)picture_count (truth);
    }
  errors[0] = sqrt (luma) / LEVEL;
  errors[1] = sqrt ((3 * pow (rms_error (picture, truth), 2) - luma) / 2) / LEVEL;
}

static void
test_strengths (void)
{
  g_autoptr (Picture) scene = scene_new (96, 80, 3);
  g_autoptr (Picture) noisy = with_noise (scene, 12 * LEVEL, 1);
  const AcuityPhotoNoise noise = measure (noisy);
  double before[2];

  split_error (noisy, scene, before);
  for (int turn = 0; turn < 4; turn++)
    {
      const int plane = turn % 2;
      Request request = request_for (acuity_cpu_backend (), turn / 2);
      double left[3];

      request.noise = &noise;
      for (int step = 0; step < 3; step++)
        {
          g_autoptr (Picture) result = NULL;
          double errors[2];

          *(plane ? &request.settings.chroma : &request.settings.luma) = step / 2.0;
          result = denoise (&request, noisy);
          split_error (result, scene, errors);
          left[step] = errors[plane];
          g_assert_cmpfloat (errors[!plane], <, 0.4 * before[!plane]);
        }
      g_assert_cmpfloat_with_epsilon (left[0], before[plane], 0.01);
      g_assert_cmpfloat (left[1], <, 0.97 * left[0]);
      g_assert_cmpfloat (left[1], >, 1.3 * left[2]);
    }
}

static void
test_grain (const AcuityBackend *backend)
{
  g_autoptr (Picture) scene = scene_new (64, 48, 3);
  g_autoptr (Picture) noisy = with_noise (scene, 12 * LEVEL, 1);
  Request request = request_for (backend, ACUITY_PHOTO_LEARNED);
  g_autoptr (Picture) smooth = NULL;
  g_autoptr (Picture) grainy = NULL;
  double added[2];
  double left[2];

  smooth = denoise (&request, noisy);
  request.settings.grain = 0.5;
  grainy = denoise (&request, noisy);
  split_error (grainy, smooth, added);
  g_assert_cmpfloat_with_epsilon (added[0], 6, 0.5);
  g_assert_cmpfloat (added[1], <, 0.01);
  /* It is the picture's own grain. */
  split_error (grainy, noisy, left);
  g_assert_cmpfloat_with_epsilon (left[0], 6, 0.7);
}

/* Flat tones from the shadows to far past white keep their means, and lose their noise. */
static void
test_tones (void)
{
  static const float tones[] = { 0.03F, 0.2F, 0.5F, 0.9F, 1.5F, 5 };
  const Request request = request_for (acuity_cpu_backend (), ACUITY_PHOTO_LEARNED);

  for (gsize i = 0; i < G_N_ELEMENTS (tones); i++)
    {
      const double deviation = 0.03 * sqrt ((double)tones[i]);
      g_autoptr (Picture) scene = picture_new (96, 96, 3);
      g_autoptr (Picture) noisy = NULL;
      g_autoptr (Picture) result = NULL;
      double shifts[3] = { 0 };

      for (int c = 0; c < 3; c++)
        picture_fill_channel (scene, c, (AcuityRect){ 0, 0, 96, 96 },
                              tones[i] * (1 - 0.1F * (float)c));
      noisy = with_noise (scene, deviation, 1);
      result = denoise (&request, noisy);
      for (gsize j = 0; j < picture_count (scene); j++)
        shifts[j % 3] += (result->values[j] - noisy->values[j]) / (96.0 * 96);
      for (int c = 0; c < 3; c++)
        g_assert_cmpfloat (fabs (shifts[c]), <, 0.25 * LEVEL * MAX (tones[i], 1));
      g_assert_cmpfloat (rms_error (result, scene), <, 0.3 * deviation);
    }
}

/* A layer that is 256 times darker or brighter is cleaned as well. */
static void
check_any_exposure (const AcuityBackend *backend, AcuityPhotoMethodChoice method)
{
  for (int stops = -8; stops <= 8; stops += 16)
    {
      const float gain = ldexpf (1, stops);
      g_autoptr (Picture) scene = scene_new (64, 48, 3);
      g_autoptr (Picture) noisy = NULL;
      Request request = request_for (backend, method);

      for (gsize i = 0; i < picture_count (scene); i++)
        scene->values[i] *= gain;
      noisy = with_noise (scene, 5 * LEVEL * gain, 1);
      request.settings.sigma = 5 * gain;
      for (int turn = 0; turn < 2; turn++)
        {
          g_autoptr (Picture) result = NULL;

          request.settings.noise = turn ? ACUITY_PHOTO_NOISE_MANUAL : ACUITY_PHOTO_NOISE_AUTO;
          result = denoise (&request, noisy);
          g_assert_cmpfloat (rms_error (result, scene), <, 1.5 * LEVEL * gain);
        }
    }
}

FOR_METHODS (any_exposure)

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/strengths", test_strengths);
  g_test_add_func ("/tones", test_tones);
  tests_add_for_backends ("removes-noise", test_removes_noise);
  tests_add_for_backends ("has-no-seams", test_has_no_seams);
  tests_add_for_backends ("far-tiles", test_far_tiles);
  tests_add_for_backends ("tiny-layers", test_tiny_layers);
  tests_add_for_backends ("extreme-values", test_extreme_values);
  tests_add_for_backends ("cut-out", test_cut_out);
  tests_add_for_backends ("changes-nothing", test_changes_nothing);
  tests_add_for_backends ("any-exposure", test_any_exposure);
  tests_add_for_backends ("grain", test_grain);
  return g_test_run ();
}
