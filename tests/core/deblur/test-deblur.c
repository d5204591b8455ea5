/* Deblur with a known kernel, by each method and on each back end. */
#include "core/error.h"
#include "core/rect.h"
#include "tests/core/deblur/scenes.h"

#define LEVEL (1.0 / 255)

/* A part of a larger scene, so that light has come in from outside. */
typedef struct
{
  Picture *sharp, *soft;
} Shot;

static Shot
shot_new (int width, int height, int channels, const AcuityKernel *kernel, double noise)
{
  g_autoptr (Picture) scene = leaves_new (width + 20, height + 20, channels);
  g_autoptr (Picture) soft = blurred_new (scene, kernel, noise);

  return (Shot){ part_of (scene, (AcuityRect){ 10, 10, width, height }),
                 part_of (soft, (AcuityRect){ 10, 10, width, height }) };
}

static void
shot_clear (Shot *shot)
{
  picture_free (shot->sharp);
  picture_free (shot->soft);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Shot, shot_clear)

static Picture *
run (const AcuityBackend *backend, AcuityDeblurMethod method, const AcuityKernel *kernel,
     const Picture *picture)
{
  g_auto (Request) request = request_for (backend, method, kernel);

  request.settings.iterations = 12;
  return deblur (&request, picture);
}

static double
sum_of (const Picture *picture)
{
  double sum = 0;

  for (gsize i = 0; i < picture_count (picture); i++)
    sum += picture->values[i];
  return sum;
}

/* ---- On each back end ---- */

static void
test_restores (const AcuityBackend *backend)
{
  g_autoptr (AcuityKernel) kernel = shake_new ();
  g_auto (Shot) shot = shot_new (48, 40, 3, kernel, 0.005);
  double errors[3];

  for (int method = ACUITY_DEBLUR_LEARNED; method <= ACUITY_DEBLUR_WIENER; method++)
    {
      g_autoptr (Picture) result = run (backend, method, kernel, shot.soft);
      g_autoptr (Picture) usual = run (acuity_cpu_backend (), method, kernel, shot.soft);

      errors[method] = rms_of (result, shot.sharp);
      g_assert_cmpfloat (errors[method], <, 0.7 * rms_of (shot.soft, shot.sharp));
      g_assert_cmpfloat (rms_of (result, usual), <,
                         (method == ACUITY_DEBLUR_LEARNED ? 0.3 : 0.01) * LEVEL);
    }
  g_assert_cmpfloat (20 * log10 (errors[ACUITY_DEBLUR_WIENER] / errors[ACUITY_DEBLUR_LEARNED]), >,
                     1.5);
}

/* The kernel has an even side, and is turned by half a circle on the way back. */
static void
test_lucy_by_the_book (const AcuityBackend *backend)
{
  g_autoptr (AcuityKernel) kernel = kernel_from ("0 1 2 0; 1 4 3 1; 3 0 1 0");
  g_autoptr (AcuityKernel) turned = kernel_from ("0 0 1 0 3; 0 1 3 4 1; 0 0 2 1 0");
  g_auto (Shot) shot = shot_new (60, 50, 3, kernel, 0.01);
  g_autoptr (Picture) guess = picture_new_random (60, 50, 3, 0.5, 0.5);
  g_auto (Request) request = request_for (backend, ACUITY_DEBLUR_LUCY, kernel);
  g_autoptr (Picture) result = NULL;

  request.settings.iterations = 5;
  for (int step = 0; step < request.settings.iterations; step++)
    {
      g_autoptr (Picture) ratios = blurred_new (guess, kernel, 0);
      g_autoptr (Picture) factors = NULL;

      for (gsize i = 0; i < picture_count (guess); i++)
        ratios->values[i] = shot.soft->values[i] / ratios->values[i];
      factors = blurred_new (ratios, turned, 0);
      for (gsize i = 0; i < picture_count (guess); i++)
        guess->values[i] *= factors->values[i];
    }
  result = deblur (&request, shot.soft);
  g_assert_cmpfloat (rms_within (result, guess, (AcuityRect){ 15, 12, 30, 26 }), <, 2e-6);
}

/* They stay as they are, and do no harm around them. */
static void
test_hidden_and_no_light (const AcuityBackend *backend)
{
  g_autoptr (AcuityKernel) kernel = bell_new (1.3);
  g_autoptr (Picture) flat = picture_new_random (40, 30, 2, 0.6, 0.6);

  picture_fill_channel (flat, 0, (AcuityRect){ 5, 5, 12, 12 }, 7);
  picture_fill_channel (flat, 1, (AcuityRect){ 5, 5, 12, 12 }, 0);
  picture_fill_channel (flat, 1, (AcuityRect){ 25, 0, 8, 30 }, 0.01F);
  *picture_at (flat, 20, 22) = NAN;
  *picture_at (flat, 36, 3) = 0x1p100F;
  picture_at (flat, 36, 3)[1] = 1;
  for (int method = ACUITY_DEBLUR_LEARNED; method <= ACUITY_DEBLUR_WIENER; method++)
    {
      g_autoptr (Picture) result = run (backend, method, kernel, flat);

      assert_pictures_match (result, flat, method == ACUITY_DEBLUR_LEARNED ? LEVEL : 1e-4, 0);
    }
}

/* ---- On the processor ---- */

static void
test_lucy_conserves_flux (void)
{
  g_autoptr (AcuityKernel) kernel = shake_new ();

  for (int sky = -1; sky <= 1; sky++)
    {
      g_autoptr (Picture) stars
          = picture_new_random (110, 100, 1, 0.002 * MAX (sky, 0), 0.002 * MAX (sky, 0));
      g_autoptr (Picture) soft = NULL;
      g_autoptr (Picture) result = NULL;

      *picture_at (stars, 45, 42) = 5000;
      *picture_at (stars, 66, 58) = 3;
      soft = blurred_new (stars, kernel, sky < 0 ? 0.001 : 0);
      result = run (acuity_cpu_backend (), ACUITY_DEBLUR_LUCY, kernel, soft);
      g_assert_cmpfloat_with_epsilon (sum_of (result), sum_of (soft), 0.1);
      g_assert_cmpfloat (*picture_at (result, 45, 42), >, 2500);
      g_assert_cmpfloat (*picture_at (result, 66, 58), >, 1.5);
      for (gsize i = 0; i < picture_count (result) && sky >= 0; i++)
        g_assert_cmpfloat (result->values[i], >=, 0);
    }
}

/* It is linear, so a wave of the box's own gain comes back with Wiener's. */
static void
test_wiener_gain (void)
{
  g_autoptr (AcuityKernel) kernel = kernel_from ("1 1 1");
  g_autoptr (Picture) wave = picture_new (120, 8, 1);
  g_auto (Request) request = request_for (acuity_cpu_backend (), ACUITY_DEBLUR_WIENER, kernel);
  g_autoptr (Picture) result = NULL;
  const double passed = (1 + 2 * cos (1.5)) / 3;
  double gain;

  for (gsize i = 0; i < picture_count (wave); i++)
    wave->values[i] = (float)(0.5 + 0.1 * cos (1.5 * (double)(i % 120)));
  request.settings.doubt = 1;
  result = deblur (&request, wave);
  gain = passed
         / (passed * passed
            + 100 * (pow (acuity_deblur_facts (request.facts)->noise.level, 2) + 0.006 * 0.006)
                  * (2 - 2 * cos (1.5)));
  for (int x = 40; x < 80; x++)
    g_assert_cmpfloat_with_epsilon (*picture_at (result, x, 4), 0.5 + 0.1 * gain * cos (1.5 * x),
                                    0.005);
}

/* Beside an edge of the layer or of its alpha, less is known, but nothing rings. */
static void
test_edges (void)
{
  const AcuityRect beside[]
      = { { 0, 0, 90, 8 }, { 0, 0, 8, 80 }, { 82, 0, 8, 80 }, { 0, 72, 90, 8 } };
  g_autoptr (AcuityKernel) kernel = shake_new ();
  g_auto (Shot) shot = shot_new (110, 80, 2, kernel, 0.005);

  picture_fill_channel (shot.soft, 1, (AcuityRect){ 90, 0, 20, 80 }, 0);
  for (int method = ACUITY_DEBLUR_LEARNED; method <= ACUITY_DEBLUR_WIENER; method++)
    {
      g_autoptr (Picture) result = run (acuity_cpu_backend (), method, kernel, shot.soft);

      for (gsize i = 0; i < G_N_ELEMENTS (beside); i++)
        g_assert_cmpfloat (rms_within (result, shot.sharp, beside[i]), <,
                           0.85 * rms_within (shot.soft, shot.sharp, beside[i]));
    }
}

static void
test_clipped_lamp (void)
{
  g_autoptr (AcuityKernel) kernel = shake_new ();
  g_autoptr (Picture) night = picture_new_random (90, 80, 1, 0.2, 0.2);
  g_autoptr (Picture) soft = NULL;

  picture_fill_channel (night, 0, (AcuityRect){ 42, 37, 6, 6 }, 6);
  soft = blurred_new (night, kernel, 0.005);
  for (gsize i = 0; i < picture_count (soft); i++)
    soft->values[i] = MIN (soft->values[i], 1);
  for (int method = ACUITY_DEBLUR_LEARNED; method <= ACUITY_DEBLUR_WIENER; method++)
    {
      g_autoptr (Picture) result = run (acuity_cpu_backend (), method, kernel, soft);

      g_assert_cmpfloat (*picture_at (result, 45, 40), >, 0.95);
      picture_fill_channel (result, 0, (AcuityRect){ 35, 30, 20, 20 }, 0.2F);
      for (int i = 0; i < 20 * 20; i++)
        *picture_at (result, 35 + i % 20, 30 + i / 20)
            = *picture_at (night, 35 + i % 20, 30 + i / 20);
      g_assert_cmpfloat (rms_of (result, night), <, method == ACUITY_DEBLUR_LEARNED ? 0.01 : 0.04);
    }
}

/* Each part is a cell with margins of its own. */
static void
test_no_seams (void)
{
  g_autoptr (AcuityKernel) kernel = shake_new ();
  g_auto (Shot) shot = shot_new (300, 40, 1, kernel, 0.01);

  for (int method = ACUITY_DEBLUR_LEARNED; method <= ACUITY_DEBLUR_WIENER; method++)
    {
      g_auto (Request) request = request_for (acuity_cpu_backend (), method, kernel);
      g_autoptr (Picture) whole = deblur (&request, shot.soft);
      g_autoptr (Picture) parts = picture_new (300, 40, 1);

      request.job.threads = 3;
      g_assert_true (deblur_into (&request, shot.soft, (AcuityRect){ 0, 0, 157, 40 }, parts, NULL));
      g_assert_true (
          deblur_into (&request, shot.soft, (AcuityRect){ 157, 0, 143, 40 }, parts, NULL));
      assert_pictures_match (parts, whole, 0.5 * LEVEL, 0);
    }
}

static void
test_same_bytes_in_any_tiles (void)
{
  g_autoptr (AcuityKernel) kernel = shake_new ();
  g_auto (Shot) shot = shot_new (900, 12, 1, kernel, 0.01);
  g_auto (Request) request = request_for (acuity_cpu_backend (), ACUITY_DEBLUR_WIENER, kernel);
  g_autoptr (Picture) expected = deblur (&request, shot.soft);
  g_autoptr (Picture) actual = NULL;

  request.job.threads = 3;
  request.job.tile_width = 900;
  actual = deblur (&request, shot.soft);
  assert_pictures_match (actual, expected, 0, 0);
}

/* One that moves the picture, and one that sharpens it. */
static void
test_odd_kernels (void)
{
  static const char *const texts[]
      = { "1 2 1 0 0 0 0 0 0; 2 4 2 0 0 0 0 0 0; 1 2 1 0 0 0 0 0 0; 0 0 0 0 0 0 0 0 0",
          "0 -1 0; -1 7 -1; 0 -1 0" };

  for (int i = 0; i < 2; i++)
    {
      g_autoptr (AcuityKernel) kernel = kernel_from (texts[i]);
      g_auto (Shot) shot = shot_new (50, 40, 1, kernel, 0.001);

      for (int method = ACUITY_DEBLUR_LEARNED; method <= ACUITY_DEBLUR_WIENER; method++)
        {
          g_autoptr (Picture) result = i == 1 && method == ACUITY_DEBLUR_LUCY
                                           ? NULL
                                           : run (acuity_cpu_backend (), method, kernel, shot.soft);

          if (result)
            g_assert_cmpfloat (rms_of (result, shot.sharp), <,
                               0.5 * rms_of (shot.soft, shot.sharp));
        }
    }
}

static void
test_white_stays_white (void)
{
  g_autoptr (AcuityKernel) kernel = bell_new (1.5);
  g_autoptr (Picture) paper = picture_new_random (40, 30, 3, 1, 1);
  g_autoptr (Picture) result = run (acuity_cpu_backend (), ACUITY_DEBLUR_LEARNED, kernel, paper);

  for (gsize i = 0; i < picture_count (result); i++)
    g_assert_cmpfloat (result->values[i], >, 1 - LEVEL / 4);
}

static void
test_tiny_layers (void)
{
  const int sizes[][3] = { { 1, 1, 3 }, { 7, 2, 2 }, { 1, 40, 4 } };
  g_autoptr (AcuityKernel) kernel = bell_new (3);

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    for (int method = ACUITY_DEBLUR_LEARNED; method <= ACUITY_DEBLUR_WIENER; method++)
      {
        g_autoptr (Picture) flat
            = picture_new_random (sizes[i][0], sizes[i][1], sizes[i][2], 0.4, 0.4);
        g_autoptr (Picture) given = run (acuity_cpu_backend (), method, kernel, flat);
        g_autoptr (Picture) found = run (acuity_cpu_backend (), method, NULL, flat);

        assert_pictures_match (given, flat, 2 * LEVEL, 0);
        assert_pictures_match (found, flat, 0, 0);
      }
}

static void
assert_refused (Request *request, const char *words)
{
  g_autoptr (Picture) picture = leaves_new (20, 20, 1);
  g_autoptr (Picture) result = picture_new (20, 20, 1);
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&request->facts, g_bytes_unref);
  g_assert_false (deblur_into (request, picture, (AcuityRect){ 0, 0, 20, 20 }, result, &error));
  g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_INPUT);
  g_assert_nonnull (strstr (error->message, words));
}

static void
test_refusals (void)
{
  g_auto (Request) request = request_for (acuity_cpu_backend (), ACUITY_DEBLUR_LUCY, NULL);
  AcuityConvolveSettings *source = &request.settings.source;

  source->shape = ACUITY_DEBLUR_GIVEN + ACUITY_SHAPE_SOBEL;
  assert_refused (&request, "sum to zero");
  source->shape = ACUITY_DEBLUR_GIVEN + ACUITY_SHAPE_GABOR;
  assert_refused (&request, "sum to zero");
  source->shape = ACUITY_DEBLUR_GIVEN + ACUITY_SHAPE_SHARPEN;
  assert_refused (&request, "negative weights");
  source->shape = ACUITY_DEBLUR_GIVEN + ACUITY_SHAPE_BOX;
  source->radius = 128;
  assert_refused (&request, "257 × 257; the limit is 255");
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("restores", test_restores);
  tests_add_for_backends ("lucy-by-the-book", test_lucy_by_the_book);
  tests_add_for_backends ("hidden-and-no-light", test_hidden_and_no_light);
  g_test_add_func ("/lucy-conserves-flux", test_lucy_conserves_flux);
  g_test_add_func ("/wiener-gain", test_wiener_gain);
  g_test_add_func ("/edges", test_edges);
  g_test_add_func ("/clipped-lamp", test_clipped_lamp);
  g_test_add_func ("/no-seams", test_no_seams);
  g_test_add_func ("/same-bytes-in-any-tiles", test_same_bytes_in_any_tiles);
  g_test_add_func ("/odd-kernels", test_odd_kernels);
  g_test_add_func ("/white-stays-white", test_white_stays_white);
  g_test_add_func ("/tiny-layers", test_tiny_layers);
  g_test_add_func ("/refusals", test_refusals);
  return g_test_run ();
}
