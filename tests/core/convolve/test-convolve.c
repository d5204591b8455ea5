/* The whole filter, by every method, against the reference. */
#include "tests/core/reference.h"

#define PROMISE 1e-5

static const AcuityMethodKind methods[]
    = { ACUITY_METHOD_DIRECT, ACUITY_METHOD_SEPARABLE, ACUITY_METHOD_FFT };

static void
check_method (const AcuityBackend *backend, AcuityMethodKind method, const Picture *picture,
              const AcuityKernel *kernel, const AcuityConvolveSettings *settings,
              const Picture *expected, double absolute, double relative)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Picture) actual
      = convolve_core (picture, kernel, settings, backend, method, NULL, &error);

  g_assert_no_error (error);
  g_test_message ("method %d, kernel %dx%d, border %d, response %d", method, kernel->width,
                  kernel->height, settings->border, settings->response);
  assert_pictures_match (actual, expected, absolute, relative);
}

static void
check_methods (const AcuityBackend *backend, const Picture *picture, const AcuityKernel *kernel,
               const AcuityConvolveSettings *settings, double absolute, double relative)
{
  g_autoptr (Picture) expected = convolve_reference (picture, kernel, settings);

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    check_method (backend, methods[i], picture, kernel, settings, expected, absolute, relative);
}

static void
test_borders (const AcuityBackend *backend)
{
  AcuityConvolveSettings settings = default_settings ();

  for (int round = 0; round < 18; round++)
    {
      /* Often larger than the picture. */
      g_autoptr (AcuityKernel) kernel = kernel_new_random (
          g_random_int_range (1, 40), g_random_int_range (1, 40), 0.0, round % 5 < 3);
      g_autoptr (Picture) picture
          = picture_new_random (round < 3 ? 1 : g_random_int_range (1, 60),
                                round < 2 ? 1 : g_random_int_range (1, 40), round % 4 + 1, 0, 1);

      settings.border = round % 6;
      settings.response = round / 6;
      settings.flip = g_random_boolean ();
      check_methods (backend, picture, kernel, &settings, PROMISE, 0.0);
    }
}

/* A bias that grows with the number of taps shows on a flat picture under a flat kernel. */
static void
test_flat_sums (const AcuityBackend *backend)
{
  static const int sizes[][2] = { { 17, 17 }, { 21, 21 }, { 4095, 1 }, { 1, 4095 }, { 89, 91 } };
  AcuityConvolveSettings settings = default_settings ();

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (AcuityKernel) kernel = kernel_new_random (sizes[i][0], sizes[i][1], 1.0, TRUE);
      g_autoptr (Picture) picture = picture_new_random (1, 1, 3, 0.5, 1);

      check_methods (backend, picture, kernel, &settings, 0.0, PROMISE);
    }
}

static void
test_largest_kernels (const AcuityBackend *backend)
{
  static const int sizes[][2] = { { 4095, 3 }, { 2, 4095 }, { 1100, 1030 }, { 4095, 4095 } };
  AcuityConvolveSettings settings = default_settings ();

  /* The last takes a gigabyte and, on the emulator, minutes. */
  for (gsize i = 0; i < G_N_ELEMENTS (sizes) - !g_test_slow (); i++)
    {
      g_autoptr (AcuityKernel) kernel = kernel_new_random (sizes[i][0], sizes[i][1], 0.0, FALSE);
      g_autoptr (Picture) picture = picture_new_random (3, 2, 1, 0, 1);
      g_autoptr (Picture) expected = NULL;

      settings.border = i % 2 ? ACUITY_BORDER_REPLICATE : ACUITY_BORDER_CLEAN;
      expected = convolve_reference (picture, kernel, &settings);
      check_method (backend, ACUITY_METHOD_CHEAPEST, picture, kernel, &settings, expected, PROMISE,
                    0.0);
    }
}

/* Each shadow must be right to 1e-5 of itself, not of the sun. */
static void
test_sun_beside_shadows (const AcuityBackend *backend)
{
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) kernel = kernel_new_random (25, 25, 0.0, TRUE);
  g_autoptr (Picture) picture = picture_new_random (150, 90, 3, 0.005, 0.015);

  for (int c = 0; c < 2; c++)
    picture_fill_channel (picture, c, (AcuityRect){ 20, 20, 30, 30 }, 1e5F);
  check_methods (backend, picture, kernel, &settings, 0.0, PROMISE);
}

static void
test_hmax_in_the_dark (const AcuityBackend *backend)
{
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) kernel = kernel_new_random (9, 12, -1.0, TRUE);
  g_autoptr (Picture) picture = picture_new_random (120, 50, 1, 0, 1);
  g_autoptr (Picture) result = NULL;

  picture_fill_channel (picture, 0, (AcuityRect){ 10, 5, 40, 40 }, 0.0F);
  picture_fill_channel (picture, 0, (AcuityRect){ 60, 5, 40, 40 }, 1e-6F);
  settings.response = ACUITY_RESPONSE_HMAX;
  settings.normalize = FALSE;
  check_methods (backend, picture, kernel, &settings, PROMISE, 0.0);
  result = convolve_core (picture, kernel, &settings, backend, ACUITY_METHOD_FFT, NULL, NULL);
  g_assert_cmpfloat (*picture_at (result, 30, 25), ==, 0.0F);
}

static void
test_nan_and_inf (const AcuityBackend *backend)
{
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) kernel = kernel_new_random (10, 7, 0.0, TRUE);
  g_autoptr (Picture) picture = picture_new_random (90, 50, 3, 0, 1);

  picture_at (picture, 0, 0)[0] = NAN;
  picture_at (picture, 40, 20)[1] = INFINITY;
  picture_at (picture, 89, 30)[2] = -INFINITY;
  for (int round = 0; round < 3; round++)
    {
      static const AcuityBorder borders[]
          = { ACUITY_BORDER_WRAP, ACUITY_BORDER_MEAN, ACUITY_BORDER_MIRROR };

      settings.border = borders[round];
      settings.response = round;
      check_methods (backend, picture, kernel, &settings, PROMISE, 0.0);
    }
}

/* Green up to the edge of a clear area, whose hidden colour is anything but. */
static void
test_hidden_color (const AcuityBackend *backend)
{
  const AcuityRect clear = { 30, 0, 60, 40 };
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) blur = kernel_new_random (15, 15, 0.0, TRUE);
  g_autoptr (AcuityKernel) sharpen = kernel_new_random (3, 3, 1.0, FALSE);
  g_autoptr (Picture) picture = picture_new (90, 40, 4);

  sharpen->values[4] = -12.0;
  for (int c = 0; c < 4; c++)
    {
      picture_fill_channel (picture, c, (AcuityRect){ 0, 0, 90, 40 }, (float)(c % 2));
      picture_fill_channel (picture, c, clear, (const float[]){ 1e9F, 0.0F, NAN, 0.0F }[c]);
    }
  check_methods (backend, picture, blur, &settings, PROMISE, 0.0);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (methods); i++)
    {
      g_autoptr (Picture) result = convolve_core (picture, i % 2 ? blur : sharpen, &settings,
                                                  backend, methods[i / 2], NULL, NULL);

      for (int c = 0; c < 3; c++)
        g_assert_cmpfloat_with_epsilon (picture_at (result, 29, 20)[c], c % 2, PROMISE);
      g_assert_true ((picture_at (result, 29, 20)[3] < 1.0F) == (i % 2));
      g_assert_cmpfloat (picture_at (result, 5, 20)[3], ==, 1.0F);
      g_assert_cmpfloat (picture_at (result, 70, 20)[3], ==, 0.0F);
    }
}

static void
test_same_bytes (const AcuityBackend *backend)
{
  static const AcuityJob jobs[] = {
    { .threads = 5,
      .host_cap = G_MAXINT,
      .card_cap = G_MAXINT,
      .tile_width = 67,
      .tile_height = 13 },
    { .threads = 3,
      .host_cap = G_MAXINT,
      .card_cap = G_MAXINT,
      .tile_width = 4096,
      .tile_height = 4096 },
    { .threads = 2, .host_cap = 200000, .card_cap = 200000 },
  };
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) kernel = kernel_new_random (8, 7, 0.0, TRUE);
  /* Wide enough for two of the card's blocks, one of which needs double precision. */
  g_autoptr (Picture) picture = picture_new_random (1100, 140, 2, 0.2, 1);

  picture_at (picture, 1090, 7)[0] = 1e4F;
  settings.border = ACUITY_BORDER_MEAN;
  for (gsize i = 0; i <= G_N_ELEMENTS (methods); i++)
    {
      AcuityMethodKind method = methods[i % G_N_ELEMENTS (methods)];
      AcuityJob one_thread = ACUITY_JOB_INIT (1);
      g_autoptr (Picture) first = NULL;
      g_autoptr (Picture) expected = NULL;

      settings.response
          = i < G_N_ELEMENTS (methods) ? ACUITY_RESPONSE_LINEAR : ACUITY_RESPONSE_HMAX;
      first = convolve_core (picture, kernel, &settings, backend, method, &one_thread, NULL);
      expected = convolve_reference (picture, kernel, &settings);
      assert_pictures_match (first, expected, PROMISE / 2, PROMISE / 2);
      for (gsize j = 0; j < G_N_ELEMENTS (jobs); j++)
        {
          AcuityJob job = jobs[j];
          g_autoptr (Picture) again
              = convolve_core (picture, kernel, &settings, backend, method, &job, NULL);

          assert_pictures_match (again, first, 0.0, 0.0);
        }
    }
}

/* The processor has a pass of its own for these. The sizes end tiles within strips and rows. */
static void
test_small_kernels_on_rgba (const AcuityBackend *backend)
{
  static const AcuityBorder borders[]
      = { ACUITY_BORDER_REPLICATE, ACUITY_BORDER_MIRROR, ACUITY_BORDER_WRAP, ACUITY_BORDER_ZERO };
  AcuityConvolveSettings settings = default_settings ();

  for (int round = 0; round < 55; round++)
    {
      /* A negative weight makes a kernel keep alpha. */
      g_autoptr (AcuityKernel) kernel
          = kernel_new_random (round % 11 + 1, round / 5 + 1, round % 3 ? 0.1 : -1.0, FALSE);
      g_autoptr (Picture) picture = picture_new_random (round ? g_random_int_range (1, 70) : 1,
                                                        g_random_int_range (1, 45), 4, 0.5, 1);
      g_autoptr (Picture) expected = NULL;
      g_autoptr (Picture) whole = NULL;
      g_autoptr (Picture) tiled = NULL;
      AcuityJob job = ACUITY_JOB_INIT (3);
      float *hidden = picture_at (picture, picture->width / 2, picture->height / 2);

      hidden[0] = NAN;
      hidden[3] = 0.0F;
      picture_at (picture, picture->width - 1, 0)[1] = INFINITY;
      settings.border = borders[round % 4];
      settings.response = round % 5 ? ACUITY_RESPONSE_LINEAR : ACUITY_RESPONSE_ABSOLUTE;
      settings.normalize = round % 3 != 0;
      settings.gain = g_random_double_range (-1, 1);
      settings.offset = g_random_double ();
      job.tile_width = g_random_int_range (8, 40);
      job.tile_height = g_random_int_range (4, 20);

      expected = convolve_reference (picture, kernel, &settings);
      whole = convolve_core (picture, kernel, &settings, backend, ACUITY_METHOD_DIRECT, NULL, NULL);
      tiled = convolve_core (picture, kernel, &settings, backend, ACUITY_METHOD_DIRECT, &job, NULL);
      g_test_message ("round %d", round);
      assert_pictures_match (whole, expected, PROMISE, 0.0);
      assert_pictures_match (tiled, whole, 0.0, 0.0);
    }
}

/* As for a selection or a preview: the kernel sees the pixels around, and those are not written. */
static void
test_part_of_a_layer (const AcuityBackend *backend)
{
  const AcuityRect area = { 1000, 37, 90, 50 };
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) kernel = kernel_new_random (12, 9, 0.0, TRUE);
  g_autoptr (Picture) picture = picture_new_random (1100, 100, 1, 0, 1);
  g_autoptr (Picture) whole = convolve_reference (picture, kernel, &settings);
  g_autoptr (Picture) expected = picture_new (1100, 100, 1);
  AcuitySurface source = acuity_surface_for_memory (picture->values, 1100, 100, sizeof (float));

  for (int y = area.y; y < area.y + area.height; y++)
    memcpy (picture_at (expected, area.x, y), picture_at (whole, area.x, y),
            area.width * sizeof (float));
  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    {
      g_autoptr (Picture) actual = picture_new (1100, 100, 1);
      AcuitySurface sink = acuity_surface_for_memory (actual->values, 1100, 100, sizeof (float));
      g_auto (AcuityJob) job = ACUITY_JOB_INIT (2);

      g_assert_true (convolve_surface (kernel, settings, methods[i],
                                       (AcuityLayer){ &source, picture_format (picture) }, &sink,
                                       area, backend, &job, NULL));
      g_assert_true (job.used == backend);
      assert_pictures_match (actual, expected, PROMISE, 0.0);
    }
}

static void
test_choice_of_method (const AcuityBackend *backend)
{
  const AcuityConvolveStages *stages = acuity_convolve_stages (backend);
  const AcuityRect photo = { 0, 0, 6000, 4000 };

  g_assert_cmpint (acuity_method_choose (stages, 0, 3, 3, FALSE, photo).kind, ==,
                   ACUITY_METHOD_DIRECT);
  g_assert_cmpint (acuity_method_choose (stages, 0, 25, 25, TRUE, photo).kind, ==,
                   ACUITY_METHOD_SEPARABLE);
  g_assert_cmpint (acuity_method_choose (stages, 0, 63, 63, FALSE, photo).kind, ==,
                   ACUITY_METHOD_FFT);
  g_assert_cmpint (
      acuity_method_choose (stages, 0, 4095, 4095, FALSE, (AcuityRect){ 0, 0, 1, 1 }).kind, ==,
      ACUITY_METHOD_FFT);
}

static void
test_extreme_weights (void)
{
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) kernel = kernel_new_random (3, 3, 0.0, TRUE);
  g_autoptr (Picture) picture = picture_new_random (9, 9, 1, 0, 1);
  g_autoptr (Picture) expected = convolve_reference (picture, kernel, &settings);
  g_autoptr (GError) error = NULL;

  acuity_kernel_scale (kernel, 1e200);
  check_method (NULL, ACUITY_METHOD_SEPARABLE, picture, kernel, &settings, expected, PROMISE, 0.0);
  settings.normalize = FALSE;
  g_assert_null (
      convolve_core (picture, kernel, &settings, NULL, ACUITY_METHOD_CHEAPEST, NULL, &error));
  g_assert_nonnull (strstr (error->message, "weights"));
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("borders", test_borders);
  tests_add_for_backends ("flat-sums", test_flat_sums);
  tests_add_for_backends ("largest-kernels", test_largest_kernels);
  tests_add_for_backends ("sun-beside-shadows", test_sun_beside_shadows);
  tests_add_for_backends ("hmax-in-the-dark", test_hmax_in_the_dark);
  tests_add_for_backends ("nan-and-inf", test_nan_and_inf);
  tests_add_for_backends ("hidden-color", test_hidden_color);
  tests_add_for_backends ("same-bytes", test_same_bytes);
  tests_add_for_backends ("small-kernels-on-rgba", test_small_kernels_on_rgba);
  tests_add_for_backends ("part-of-a-layer", test_part_of_a_layer);
  tests_add_for_backends ("choice-of-method", test_choice_of_method);
  g_test_add_func ("/extreme-weights", test_extreme_weights);
  return g_test_run ();
}
