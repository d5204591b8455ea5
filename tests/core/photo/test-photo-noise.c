/* What Denoise Photo takes for noise, and what it does not. */
#include "tests/core/photo/scenes.h"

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

      for (int plane = 0; plane < 2; plane++)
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
                        0.04 * sqrt (3 * (tone + 0.5) / PHOTO_PLAIN_TONES), 0.15);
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
test_blotches (gconstpointer method)
{
  g_autoptr (Picture) scene = scene_new (300, 260, 3);
  g_autoptr (Picture) blotched = with_noise (scene, 4 * LEVEL, 10);
  g_autoptr (Picture) noisy = NULL;
  g_autoptr (Picture) result = NULL;
  Request request = request_for (acuity_cpu_backend (), GPOINTER_TO_INT (method));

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
test_clipped_noise (gconstpointer method)
{
  g_autoptr (Picture) scene = scene_new (260, 200, 1);
  g_autoptr (Picture) noisy = NULL;
  g_autoptr (Picture) result = NULL;
  Request request = request_for (acuity_cpu_backend (), GPOINTER_TO_INT (method));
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

/* A small picture on a large sheet. */
static void
test_mostly_blank (void)
{
  g_autoptr (Picture) scene = scene_new (640, 512, 3);
  g_autoptr (Picture) noisy = with_noise (scene, 10 * LEVEL, 1);
  AcuityPhotoNoise noise;

  for (int c = 0; c < 3; c++)
    {
      picture_fill_channel (noisy, c, (AcuityRect){ 0, 0, 640, 380 }, 1);
      picture_fill_channel (noisy, c, (AcuityRect){ 0, 0, 470, 512 }, 1);
    }
  noise = measure (noisy);
  assert_deviation (acuity_photo_noise_summarize (&noise, 0).by_brightness[1], 10 * LEVEL, 0.1);
}

static void
add_spot (Picture *picture, double width, const double peaks[3], gboolean is_opaque)
{
  const double x = g_random_double_range (0, picture->width);
  const double y = g_random_double_range (0, picture->height);
  const int reach = (int)(4 * width) + 1;

  for (int v = MAX ((int)y - reach, 0); v < MIN ((int)y + reach + 1, picture->height); v++)
    for (int u = MAX ((int)x - reach, 0); u < MIN ((int)x + reach + 1, picture->width); u++)
      for (int c = 0; c < 3; c++)
        {
          const double distance = hypot (u - x, v - y);
          float *value = &picture_at (picture, u, v)[c];

          *value += (float)(is_opaque ? (peaks[c] - *value) * CLAMP (width - distance + 0.5, 0, 1)
                                      : peaks[c] * exp (-0.5 * pow (distance / width, 2)));
        }
}

static void
assert_is_left_alone (Picture *picture, gconstpointer method, double most)
{
  const Request request = request_for (acuity_cpu_backend (), GPOINTER_TO_INT (method));
  g_autoptr (Picture) result = NULL;

  for (gsize i = 0; i < picture_count (picture); i++)
    picture->values[i] = roundf (CLAMP (picture->values[i], 0, 1) * 255) / 255;
  result = denoise (&request, picture);
  assert_pictures_match (result, picture, most, 0);
}

/* The faintest are four levels bright. */
static void
test_stars (gconstpointer method)
{
  g_autoptr (Picture) sky = picture_new (256, 256, 3);

  for (int c = 0; c < 3; c++)
    picture_fill_channel (sky, c, (AcuityRect){ 0, 0, 256, 256 }, 0.04F + 0.02F * (float)c);
  for (int i = 0; i < 1500; i++)
    {
      const double peak = 4 * LEVEL / pow (1 - g_random_double (), 0.8);

      add_spot (sky, 0.7, (double[]){ peak, peak, peak }, FALSE);
    }
  assert_is_left_alone (sky, method, LEVEL / 2);
}

/* Grains of two to four pixels cover all of the picture. */
static void
test_gravel (gconstpointer method)
{
  g_autoptr (Picture) ground = picture_new (256, 256, 3);

  for (int i = 0; i < 60000; i++)
    {
      const double light = g_random_double_range (0.3, 0.7);

      add_spot (ground, g_random_double_range (0.8, 2),
                (double[]){ light, 0.85 * light, 0.65 * light }, TRUE);
    }
  assert_is_left_alone (ground, method, 2 * LEVEL);
}

static void
add_for_methods (const char *name, GTestDataFunc test)
{
  g_autofree char *learned = g_strconcat ("/learned/", name, NULL);
  g_autofree char *bm3d = g_strconcat ("/bm3d/", name, NULL);

  g_test_add_data_func (learned, GINT_TO_POINTER (ACUITY_PHOTO_LEARNED), test);
  g_test_add_data_func (bm3d, GINT_TO_POINTER (ACUITY_PHOTO_BM3D), test);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/noise/white", test_white_noise);
  g_test_add_func ("/noise/large-layer", test_large_layer);
  g_test_add_func ("/noise/small-subject", test_small_subject);
  g_test_add_func ("/noise/mostly-blank", test_mostly_blank);
  g_test_add_func ("/noise/by-brightness", test_noise_by_brightness);
  g_test_add_func ("/noise/correlated", test_correlated_noise);
  add_for_methods ("blotches", test_blotches);
  add_for_methods ("clipped", test_clipped_noise);
  add_for_methods ("stars", test_stars);
  add_for_methods ("gravel", test_gravel);
  return g_test_run ();
}
