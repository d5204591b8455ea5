/* The kernels that Deblur finds in a picture, and in its stars. */
#include "core/error.h"
#include "tests/core/deblur/scenes.h"

static double
weight_at (const AcuityKernel *kernel, int x, int y)
{
  return abs (x) > kernel->width / 2 || abs (y) > kernel->height / 2
             ? 0
             : *acuity_kernel_at (kernel, kernel->width / 2 + x, kernel->height / 2 + y);
}

/* The size of their difference, beside that of the true one. */
static double
miss (const Request *request, const AcuityKernel *true_one)
{
  const AcuityKernel *found = acuity_deblur_kernel (request->facts);
  double sums[2] = { 0 };

  for (int y = -48; y <= 48; y++)
    for (int x = -48; x <= 48; x++)
      {
        sums[0] += pow (weight_at (found, x, y) - weight_at (true_one, x, y), 2);
        sums[1] += pow (weight_at (true_one, x, y), 2);
      }
  return sqrt (sums[0] / sums[1]);
}

static void
paste (Picture *to, const Picture *from, AcuityRect rect)
{
  for (int y = rect.y; y < rect.y + rect.height; y++)
    memcpy (picture_at (to, rect.x, y), picture_at (from, rect.x, y),
            sizeof (float) * rect.width * to->channels);
}

static void
test_shake (void)
{
  g_autoptr (AcuityKernel) kernel = shake_new ();
  g_autoptr (Picture) sharp = leaves_new (150, 150, 1);
  g_autoptr (Picture) soft = blurred_new (sharp, kernel, 0.01);
  g_auto (Request) request = request_for (acuity_cpu_backend (), ACUITY_DEBLUR_LEARNED, NULL);
  g_autoptr (Picture) result = NULL;

  request.job.threads = 3;
  result = deblur (&request, soft);
  g_assert_cmpfloat (miss (&request, kernel), <, 0.3);
  g_assert_cmpfloat (rms_of (result, sharp), <, 0.4 * rms_of (soft, sharp));
}

/* A sharp part keeps all of it as it is, unless that part is not selected. */
static void
test_soft_background (void)
{
  g_autoptr (AcuityKernel) kernel = bell_new (2);
  g_autoptr (Picture) sharp = leaves_new (180, 110, 1);
  g_autoptr (Picture) portrait = blurred_new (sharp, kernel, 0.003);
  g_autoptr (Picture) selection = picture_new (180, 110, 1);
  g_auto (Request) request = request_for (acuity_cpu_backend (), ACUITY_DEBLUR_LEARNED, NULL);
  g_autoptr (Picture) result = NULL;

  paste (portrait, sharp, (AcuityRect){ 115, 25, 55, 60 });
  result = deblur (&request, portrait);
  assert_pictures_match (result, portrait, 0, 0);

  picture_fill_channel (selection, 0, (AcuityRect){ 0, 0, 110, 110 }, 1);
  request.selection = selection;
  g_assert_true (measure (&request, portrait, NULL));
  g_assert_cmpfloat (miss (&request, kernel), <, 0.25);
}

static void
test_nothing_to_go_by (void)
{
  g_autoptr (AcuityKernel) point = kernel_from ("1");
  g_autoptr (Picture) flat = picture_new_random (64, 64, 3, 0.5, 0.5);
  g_autoptr (Picture) noise = blurred_new (flat, point, 0.02);
  g_autoptr (Picture) white = picture_new_random (64, 64, 3, 1, 1);
  g_autoptr (Picture) ramp = picture_new (64, 64, 1);
  const Picture *const pictures[] = { flat, noise, white, ramp };
  g_auto (Request) request = request_for (acuity_cpu_backend (), ACUITY_DEBLUR_LEARNED, NULL);

  for (gsize i = 0; i < picture_count (ramp); i++)
    ramp->values[i] = (float)i / 4096;
  for (gsize i = 0; i < G_N_ELEMENTS (pictures); i++)
    {
      g_assert_true (measure (&request, pictures[i], NULL));
      g_assert_cmpfloat (miss (&request, point), ==, 0);
    }
}

/* They have no detail along their length, but were not shaken. */
static void
test_stripes (void)
{
  g_autoptr (AcuityKernel) kernel = bell_new (1.2);
  g_autoptr (Picture) stripes = picture_new (150, 150, 1);
  g_autoptr (Picture) soft = NULL;
  g_auto (Request) request = request_for (acuity_cpu_backend (), ACUITY_DEBLUR_LEARNED, NULL);

  for (int y = 0; y < 150; y++)
    for (int x = 0; x < 150; x++)
      *picture_at (stripes, x, y)
          = (float)(0.5 + 0.3 * tanh (9 * sin ((x + 0.2 * y) / 6)) + 0.03 * sin (y / 9.0));
  soft = blurred_new (stripes, kernel, 0.004);
  g_assert_true (measure (&request, soft, NULL));
  g_assert_cmpint (acuity_deblur_kernel (request.facts)->height, <, 16);
}

/* With clipped stars, pairs, hot pixels and a galaxy among them. */
static Picture *
sky_new (const AcuityKernel *kernel)
{
  g_autoptr (Picture) stars = picture_new_random (200, 160, 1, 0.05, 0.05);
  Picture *sky;

  for (int i = 0; i < 20; i++)
    *picture_at (stars, 22 + i % 5 * 39, 22 + i / 5 * 38) += i % 7 == 3 ? 400 : 3 + 0.6F * (float)i;
  *picture_at (stars, 26, 25) += 4;
  picture_fill_channel (stars, 0, (AcuityRect){ 94, 54, 12, 9 }, 0.6F);
  sky = blurred_new (stars, kernel, 0.002);
  for (gsize i = 0; i < picture_count (sky); i++)
    sky->values[i] = i % 617 == 0 ? 0.9F : MIN (sky->values[i], 1);
  return sky;
}

static void
test_stars (void)
{
  for (int is_trailed = 0; is_trailed < 2; is_trailed++)
    {
      g_autoptr (AcuityKernel) kernel = is_trailed ? shake_new () : bell_new (1.7);
      g_autoptr (Picture) sky = sky_new (kernel);
      g_auto (Request) request = request_for (acuity_cpu_backend (), ACUITY_DEBLUR_LUCY, NULL);

      request.settings.source.shape = ACUITY_DEBLUR_STARS;
      request.job.threads = 2;
      g_assert_true (measure (&request, sky, NULL));
      g_assert_cmpfloat (miss (&request, kernel), <, is_trailed ? 0.12 : 0.03);
    }
}

static void
test_no_stars (void)
{
  g_autoptr (Picture) leaves = leaves_new (150, 100, 3);
  g_autoptr (Picture) noise = picture_new_random (150, 100, 1, 0.1, 0.2);
  g_auto (Request) request = request_for (acuity_cpu_backend (), ACUITY_DEBLUR_LUCY, NULL);

  request.settings.source.shape = ACUITY_DEBLUR_STARS;
  for (int i = 0; i < 2; i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (measure (&request, i ? leaves : noise, &error));
      g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_INPUT);
    }
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/shake", test_shake);
  g_test_add_func ("/soft-background", test_soft_background);
  g_test_add_func ("/nothing-to-go-by", test_nothing_to_go_by);
  g_test_add_func ("/stripes", test_stripes);
  g_test_add_func ("/stars", test_stars);
  g_test_add_func ("/no-stars", test_no_stars);
  return g_test_run ();
}
