/* Stored pixels to floats and back, beside the sRGB standard's formulas in doubles. */
#include "tests/core/support.h"

enum
{
  COUNT = 20001, /* Fills no whole number of vectors. */
  DEEP_CODES = 65536,
};

/* babl loses a few blocks of its own while it looks for conversions in another colour space. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__ ((visibility ("default"))) const char *__lsan_default_suppressions (void);

const char *
__lsan_default_suppressions (void)
{
  return "leak:babl_malloc";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* From far below black to far above white. */
static Picture *
wide_range (int channels)
{
  static const float special[] = { 0, 1, -1, 1e-30F, INFINITY, -INFINITY, NAN, 0.04045F };
  Picture *picture = picture_new_random (COUNT, 1, channels, -14, 20);

  for (gsize i = 0; i < picture_count (picture); i++)
    picture->values[i] = exp2f (picture->values[i]) * (i % 29 ? 1.0F : -1.0F);
  memcpy (picture->values, special, sizeof special);
  return picture;
}

static Picture *
copy_of (const Picture *picture)
{
  Picture *copy = picture_new (picture->width, picture->height, picture->channels);

  memcpy (copy->values, picture->values, picture_count (picture) * sizeof (float));
  return copy;
}

static void
assert_follows (const Picture *actual, const Picture *given, double (*curve) (double))
{
  g_autoptr (Picture) expected = copy_of (given);

  for (gsize i = 0; i < picture_count (given); i++)
    if ((int)(i % given->channels) < acuity_color_channels (given->channels))
      expected->values[i] = (float)curve (given->values[i]);
  assert_pictures_match (actual, expected, 0, 1e-6);
}

static void
test_each_instruction_set (void)
{
  for (const AcuityBackend *const *backend = acuity_cpu_backends (); *backend; backend++)
    for (int channels = 1; channels <= 4; channels++)
      {
        g_autoptr (Picture) given = wide_range (channels);
        g_autoptr (Picture) light = copy_of (given);
        g_autoptr (Picture) tone = copy_of (given);
        float white = 1;

        (*backend)->apply_srgb (light->values, COUNT, channels, ACUITY_SPACE_LINEAR);
        (*backend)->apply_srgb (tone->values, COUNT, channels, ACUITY_SPACE_PERCEPTUAL);
        assert_follows (light, given, srgb_decode);
        assert_follows (tone, given, srgb_encode);
        (*backend)->apply_srgb (&white, 1, 1, ACUITY_SPACE_LINEAR);
        g_assert_cmpfloat (white, ==, 1);
        (*backend)->apply_srgb (&white, 1, 1, ACUITY_SPACE_PERCEPTUAL);
        g_assert_cmpfloat (white, ==, 1);
      }
}

static void
check_floats (AcuityFormat *made, double (*there) (double), double (*back) (double))
{
  g_autoptr (AcuityFormat) format = made;
  g_autoptr (Picture) given = wide_range (format->channels);
  g_autoptr (Picture) spent = copy_of (given);
  g_autoptr (Picture) result = copy_of (given);

  acuity_format_to_floats (format, given->values, result->values, COUNT);
  assert_follows (result, given, there);
  acuity_format_from_floats (format, spent->values, result->values, COUNT);
  assert_follows (result, given, back);
}

static void
test_floats_above_white (void)
{
  static const char *const encoded[] = { "Y' float", "Y~A float", "R'G'B' float", "R'G'B'A float" };
  static const char *const linear[] = { "Y float", "YA float", "RGB float", "RGBA float" };

  for (gsize i = 0; i < G_N_ELEMENTS (encoded); i++)
    {
      check_floats (acuity_format_new (babl_format (encoded[i]), ACUITY_SPACE_LINEAR), srgb_decode,
                    srgb_encode);
      check_floats (acuity_format_new (babl_format (linear[i]), ACUITY_SPACE_PERCEPTUAL),
                    srgb_encode, srgb_decode);
      check_floats (
          acuity_format_new_as_seen (babl_format_with_space (linear[i], babl_space ("ACEScg"))),
          srgb_encode, srgb_decode);
    }
}

static void
test_every_deep_code_comes_back (void)
{
  static const char *const names[] = { "Y' u16", "Y'A u16", "R'G'B' u16", "R~G~B~A u16" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (AcuityFormat) format
          = acuity_format_new (babl_format (names[i]), ACUITY_SPACE_LINEAR);
      const gsize samples = (gsize)DEEP_CODES * format->channels;
      g_autofree guint16 *codes = g_new (guint16, samples);
      g_autofree guint16 *back = g_new (guint16, samples);
      g_autofree float *floats = g_new (float, samples);

      for (gsize at = 0; at < samples; at++)
        codes[at] = (guint16)(at / format->channels);
      acuity_format_to_floats (format, codes, floats, DEEP_CODES);
      g_assert_cmpfloat_with_epsilon (floats[samples / 2], srgb_decode (32768 / 65535.0), 1e-6);
      acuity_format_from_floats (format, floats, back, DEEP_CODES);
      g_assert_cmpmem (back, samples * sizeof *back, codes, samples * sizeof *codes);
    }
}

static void
test_a_profile_keeps_its_own_curve (void)
{
  const Babl *space = babl_space_with_trc (babl_space ("sRGB"), babl_trc_gamma (1.8));
  g_autoptr (AcuityFormat) format
      = acuity_format_new (babl_format_with_space ("R'G'B' float", space), ACUITY_SPACE_LINEAR);
  const float tones[3] = { 0.2F, 0.5F, 9 };
  float light[3];

  acuity_format_to_floats (format, tones, light, 1);
  for (int c = 0; c < 3; c++)
    g_assert_cmpfloat_with_epsilon (light[c] / pow (tones[c], 1.8), 1, 1e-4);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/each-instruction-set", test_each_instruction_set);
  g_test_add_func ("/floats-above-white", test_floats_above_white);
  g_test_add_func ("/every-deep-code", test_every_deep_code_comes_back);
  g_test_add_func ("/a-profile-keeps-its-curve", test_a_profile_keeps_its_own_curve);
  return g_test_run ();
}
