/* Every entry of every back end's table, against plain loops in double precision. */
#include "core/filters/convolve/stages.h"
#include "tests/core/reference.h"

typedef double (*TermFunc) (double weight, double value);

static double
weighted (double weight, double value)
{
  return weight * value;
}

static double
weighted_if_finite (double weight, double value)
{
  return isfinite (value) ? weight * value : 0.0;
}

static double
plain (double weight, double value)
{
  return value;
}

static double
squared (double weight, double value)
{
  return value * value;
}

static double
poison (double weight, double value)
{
  return isfinite (value) ? 0.0 : NAN;
}

static Picture *
sum_terms (const Picture *from, const Picture *taps, TermFunc term)
{
  Picture *to = picture_new (from->width - taps->width + 1, from->height - taps->height + 1,
                             from->channels);

  for (int y = 0; y < to->height; y++)
    for (int x = 0; x < to->width; x++)
      for (int c = 0; c < to->channels; c++)
        {
          double sum = 0.0;

          for (int j = 0; j < taps->height; j++)
            for (int i = 0; i < taps->width; i++)
              sum += term (*picture_at (taps, i, j), picture_at (from, x + i, y + j)[c]);
          picture_at (to, x, y)[c] = (float)sum;
        }
  return to;
}

/* Their sizes sum to about one. */
static Picture *
taps_new (int width, int height)
{
  return picture_new_random (width, height, 1, -1.0 / (width * height), 2.0 / (width * height));
}

static AcuityTaps
as_taps (const Picture *taps)
{
  return (AcuityTaps){ taps->values, taps->width, taps->height, taps->width };
}

static AcuityImage
poisoned_image (AcuityLane *lane, const Picture *size)
{
  g_autoptr (Picture) blank = picture_new (size->width, size->height, size->channels);

  return picture_upload (lane, blank);
}

static void
assert_image_matches (AcuityLane *lane, const AcuityImage *image, const Picture *expected,
                      double absolute, double relative)
{
  g_autoptr (Picture) actual = picture_download (lane, image);

  assert_pictures_match (actual, expected, absolute, relative);
}

/* ---- unpack, pack ---- */

static const Babl *
byte_format (int channels)
{
  static const char *const names[] = { "Y' u8", "Y'A u8", "R'G'B' u8", "R'G'B'A u8" };

  return babl_format (names[channels - 1]);
}

static gboolean
is_alpha (gsize index, int channels)
{
  return channels % 2 == 0 && (int)(index % channels) == channels - 1;
}

static void
check_unpack (AcuityLane *lane, int channels, gboolean bytes)
{
  g_autoptr (Picture) straight = picture_new (131, 67, channels);
  g_autoptr (Picture) expected = picture_new (131, 67, channels);
  g_autoptr (AcuityFormat) format = acuity_format_new (
      bytes ? byte_format (channels) : picture_format (straight), ACUITY_SPACE_LINEAR);
  g_autofree guint8 *codes = g_malloc (picture_count (straight));
  AcuityImage image = poisoned_image (lane, straight);

  g_assert_true ((format->curve != NULL) == bytes);
  for (gsize i = 0; i < picture_count (straight); i++)
    {
      codes[i] = (guint8)g_random_int ();
      straight->values[i]
          = (float)(is_alpha (i, channels) ? codes[i] / 255.0 : srgb_decode (codes[i] / 255.0));
    }
  for (gsize i = 0; i < picture_count (straight); i++)
    {
      gboolean weighed = channels % 2 == 0 && !is_alpha (i, channels);

      expected->values[i]
          = straight->values[i] * (weighed ? straight->values[i | (channels - 1)] : 1.0F);
    }
  lane->backend->unpack (lane,
                         (AcuityPixels){ bytes ? codes : (guint8 *)straight->values,
                                         (gsize)131 * format->pixel_bytes },
                         format, &image);
  assert_image_matches (lane, &image, expected, 0.0, 2e-6);
}

static void
check_pack_bytes (AcuityLane *lane, int channels)
{
  static const float extremes[] = { NAN, -INFINITY, INFINITY, -0.0F, 0.0F, 1.0F, 1e-40F, 1e30F };
  g_autoptr (Picture) picture = picture_new_random (131, 67, channels, -0.1, 1.05);
  g_autoptr (AcuityFormat) format = acuity_format_new (byte_format (channels), ACUITY_SPACE_LINEAR);
  g_autofree guint8 *codes = g_malloc (picture_count (picture));
  AcuityImage image;

  for (gsize i = 0; i < picture_count (picture); i++)
    picture->values[i]
        = i < 4 * G_N_ELEMENTS (extremes) ? extremes[i / 4] : powf (picture->values[i], 3);
  image = picture_upload (lane, picture);
  lane->backend->pack (lane, &image, format, (AcuityPixels){ codes, (gsize)131 * channels });

  for (gsize i = 0; i < picture_count (picture); i++)
    {
      double value = isnan (picture->values[i]) ? 0.0 : CLAMP (picture->values[i], 0.0, 1.0);

      if (!is_alpha (i, channels))
        value = srgb_encode (value);
      g_assert_cmpfloat_with_epsilon (codes[i], 255.0 * value, 0.5002);
    }
}

static void
test_pixels (const AcuityBackend *backend)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
  /* Larger than the buffer through which the card's copies pass. */
  g_autoptr (Picture) large = picture_new_random (1001, 707, 3, -1e6, 1e6);
  AcuityImage image = picture_upload (lane, large);

  assert_image_matches (lane, &image, large, 0.0, 0.0);
  for (int channels = 1; channels <= 4; channels++)
    {
      check_unpack (lane, channels, FALSE);
      check_unpack (lane, channels, TRUE);
      check_pack_bytes (lane, channels);
    }
}

/* ---- correlate ---- */

static void
check_correlate (AcuityLane *lane, int width, int height, int kernel_width, int kernel_height)
{
  g_autoptr (Picture) from = picture_new_random (
      width + kernel_width - 1, height + kernel_height - 1, g_random_int_range (1, 5), -1, 1);
  g_autoptr (Picture) taps = taps_new (kernel_width, kernel_height);
  g_autoptr (Picture) expected = NULL;
  AcuityImage input;
  AcuityImage output;

  *picture_at (from, from->width - 1, from->height / 2) = NAN;
  expected = sum_terms (from, taps, weighted);
  acuity_lane_rewind (lane, 0);
  input = picture_upload (lane, from);
  output = poisoned_image (lane, expected);
  acuity_convolve_stages (lane->backend)->correlate (lane, &input, as_taps (taps), &output);
  assert_image_matches (lane, &output, expected, 1e-6, 0.0);
}

static void
test_correlate (const AcuityBackend *backend)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);

  lane->threads = 2;
  for (int width = 1; width <= 6; width++)
    for (int height = 1; height <= 6; height++)
      check_correlate (lane, g_random_int_range (1, 300), g_random_int_range (1, 70), width,
                       height);
  for (int height = 1; height <= 24; height++)
    check_correlate (lane, g_random_int_range (1, 140), g_random_int_range (1, 140),
                     g_random_int_range (6, 25), height);
  check_correlate (lane, 1, 1, 45, 45);
  check_correlate (lane, 64, 64, 21, 21);
  check_correlate (lane, 70, 5, 4095, 1);
  check_correlate (lane, 5, 70, 1, 4095);
}

/* ---- transform_taps, fft_correlate ---- */

static void
check_fft (AcuityLane *lane, int size, gboolean wide, int channels)
{
  const AcuityConvolveStages *stages = acuity_convolve_stages (lane->backend);
  const AcuityRect pieces[] = { { 0, 0, 4, 3 }, { 4, 0, 3, 3 }, { 0, 3, 7, 1 } };
  /* One block as wide as can be, one as high, and scraps. */
  int across = size - 6;
  int down = size - 2;
  const AcuityRect blocks[] = { { 0, 0, across, 5 }, { across, 0, 3, 5 } };
  const AcuityRect tall_block = { 0, 0, 2, down };

  for (int tall = 0; tall < 2; tall++)
    {
      g_autoptr (Picture) taps = taps_new (7, 4);
      g_autoptr (Picture) from = picture_new_random (6 + (tall ? 2 : across + 3),
                                                     3 + (tall ? down : 5), channels, -1, 1);
      g_autoptr (Picture) expected = NULL;
      AcuityImage input;
      AcuityImage output;

      *picture_at (from, 3, 3) = tall ? NAN : INFINITY;
      *picture_at (from, 4, 4) = wide ? 1e6F : 1.0F;
      expected = sum_terms (from, taps, weighted_if_finite);
      acuity_lane_rewind (lane, 0);
      input = picture_upload (lane, from);
      output = poisoned_image (lane, expected);
      for (gsize i = 0; i < G_N_ELEMENTS (pieces); i++)
        {
          AcuitySpectrum spectrum
              = { size, size, wide, pieces[i],
                  lane->backend->allocate (lane, acuity_spectrum_bytes (size, size, wide)) };

          stages->transform_taps (lane, as_taps (taps), &spectrum);
          stages->fft_correlate (lane, &input, &spectrum, tall ? &tall_block : blocks, NULL,
                                 tall ? 1 : 2, &output);
          lane->backend->wait (lane);
          lane->backend->release (spectrum.data);
        }
      assert_image_matches (lane, &output, expected, wide ? 1e-7 : 1e-6, 2e-7);
    }
}

static void
test_fft (const AcuityBackend *backend)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);

  lane->threads = 2;
  for (const int *size = acuity_convolve_stages (backend)->fft_sizes; *size && *size <= 1280;
       size++)
    {
      check_fft (lane, *size, FALSE, 3);
      check_fft (lane, *size, TRUE, 2);
    }
}

static void
test_survey (const AcuityBackend *backend)
{
  const AcuityRect areas[]
      = { { 0, 0, 300, 40 }, { 0, 40, 300, 17 }, { 0, 57, 299, 3 }, { 299, 57, 1, 3 } };
  const int expected[] = { 0, ACUITY_BLOCK_WIDE, ACUITY_BLOCK_POISONED, ACUITY_BLOCK_WIDE };
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
  g_autoptr (Picture) picture = picture_new_random (300, 60, 4, 0.5, 1);
  int flags[G_N_ELEMENTS (areas)] = { 0 };
  const float one = 1.0F;
  AcuitySpectrum spectrum = { 1024, 1024, FALSE, { 0, 0, 1, 1 } };
  AcuityImage image;
  AcuityImage output;

  picture_at (picture, 5, 5)[0] = 0.0F;
  picture_at (picture, 299, 56)[2] = -100.0F;
  picture_at (picture, 298, 59)[1] = INFINITY;
  picture_at (picture, 299, 59)[3] = 0.01F;
  image = picture_upload (lane, picture);
  output = acuity_lane_image (lane, 300, 60, 4);
  spectrum.data = acuity_lane_scratch (lane, acuity_spectrum_bytes (1024, 1024, FALSE));
  acuity_convolve_stages (backend)->transform_taps (lane, (AcuityTaps){ &one, 1, 1, 1 }, &spectrum);
  acuity_convolve_stages (backend)->fft_correlate (lane, &image, &spectrum, areas, flags,
                                                   G_N_ELEMENTS (areas), &output);
  g_assert_cmpmem (flags, sizeof flags, expected, sizeof expected);
}

/* ---- window_sum ---- */

static void
test_window_sum (const AcuityBackend *backend)
{
  static const TermFunc terms[] = {
    [ACUITY_TERM_VALUE] = plain, [ACUITY_TERM_SQUARE] = squared, [ACUITY_TERM_POISON] = poison
  };
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);

  for (int round = 0; round < 48; round++)
    {
      int length = round < 6 ? 1 : g_random_int_range (2, 90);
      AcuityWindow window
          = { length, g_random_int_range (0, length), round % 2, round / 6 % 2, round % 3 };
      g_autoptr (Picture) shape
          = taps_new (window.vertical ? 1 : length, window.vertical ? length : 1);
      g_autoptr (Picture) from
          = picture_new_random (shape->width + g_random_int_range (0, 300),
                                shape->height + g_random_int_range (0, 60), 2, 0, 1);
      g_autoptr (Picture) expected = NULL;
      g_autoptr (Picture) before = NULL;
      AcuityImage input;
      AcuityImage output;

      /* Black beside a sun must come out as exactly 0. */
      picture_fill_channel (from, 0, (AcuityRect){ 0, 0, 999, 999 }, 0.0F);
      picture_at (from, from->width / 3, from->height / 3)[0] = 1e9F;
      picture_at (from, from->width / 2, from->height / 2)[1] = NAN;
      expected = sum_terms (from, shape, terms[window.term]);
      before = picture_new_random (expected->width, expected->height, 2, 1, 2);
      for (gsize i = 0; window.add && i < picture_count (expected); i++)
        expected->values[i] += before->values[i];

      acuity_lane_rewind (lane, 0);
      input = picture_upload (lane, from);
      output = picture_upload (lane, before);
      acuity_convolve_stages (backend)->window_sum (lane, &input, window, &output);
      assert_image_matches (lane, &output, expected, 0.0, 3e-7);
    }
}

/* ---- mend_edges, finish: through the whole filter, which is what defines them ---- */

static void
test_responses (const AcuityBackend *backend)
{
  AcuityConvolveSettings settings = default_settings ();

  for (int round = 0; round < 6 * 3 * 4 * 2; round++)
    {
      gboolean averaging = round / 72;
      g_autoptr (Picture) picture = picture_new_random (
          g_random_int_range (1, 80), g_random_int_range (1, 20), round / 18 % 4 + 1, 0.25, 1);
      g_autoptr (AcuityKernel) kernel = kernel_new_random (
          2 * g_random_int_range (1, 4) + round % 2, g_random_int_range (1, 7), 0.2, FALSE);
      g_autoptr (Picture) expected = NULL;
      g_autoptr (Picture) actual = NULL;

      acuity_kernel_scale (kernel, 1.0 / acuity_kernel_sum (kernel));
      if (!averaging)
        *acuity_kernel_at (kernel, kernel->width / 2, kernel->height / 2) -= 1.0;
      settings.border = round % 6;
      settings.response = round / 6 % 3;
      settings.flip = g_random_boolean ();
      settings.gain = g_random_double_range (-1, 1);
      settings.offset = g_random_double_range (-1, 1);
      expected = convolve_reference (picture, kernel, &settings);
      actual
          = convolve_core (picture, kernel, &settings, backend, ACUITY_METHOD_DIRECT, NULL, NULL);
      assert_pictures_match (actual, expected, 4e-6, 0.0);
    }
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("pixels", test_pixels);
  tests_add_for_backends ("correlate", test_correlate);
  tests_add_for_backends ("fft", test_fft);
  tests_add_for_backends ("survey", test_survey);
  tests_add_for_backends ("window-sum", test_window_sum);
  tests_add_for_backends ("responses", test_responses);
  return g_test_run ();
}
