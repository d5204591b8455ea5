/* The ready-made kernels, by what geometry and calculus say of them. */
#include "core/filters/convolve/picture.h"
#include "tests/core/reference.h"

static AcuityKernel *
preset (AcuityConvolveSettings settings, AcuityShape shape)
{
  AcuityKernel *kernel;

  settings.shape = shape;
  kernel = acuity_convolve_settings_kernel (&settings, NULL, NULL);
  g_assert_nonnull (kernel);
  return kernel;
}

static double
weight (const AcuityKernel *kernel, int x, int y)
{
  return *acuity_kernel_at (kernel, kernel->width / 2 + x, kernel->height / 2 + y);
}

/* The sum of weight x x^a y^b. */
static double
moment (const AcuityKernel *kernel, int a, int b)
{
  double sum = 0.0;

  for (int y = -kernel->height / 2; y <= kernel->height / 2; y++)
    for (int x = -kernel->width / 2; x <= kernel->width / 2; x++)
      sum += weight (kernel, x, y) * pow (x, a) * pow (y, b);
  return sum;
}

static void
test_sums (void)
{
  const guint edge_finders = 1U << ACUITY_SHAPE_DOG | 1U << ACUITY_SHAPE_LOG
                             | 1U << ACUITY_SHAPE_GABOR | 1U << ACUITY_SHAPE_SOBEL
                             | 1U << ACUITY_SHAPE_LAPLACIAN;

  for (int round = 0; round < 20; round++)
    {
      AcuityConvolveSettings settings = default_settings ();

      settings.sigma = round == 0 ? 0.01 : g_random_double_range (0.3, 6);
      settings.radius = round == 0 ? 0.0 : g_random_double_range (0, 20);
      settings.angle = g_random_double_range (-360, 360);
      settings.phase = g_random_double_range (-360, 360);
      for (int shape = ACUITY_SHAPE_BOX; shape < ACUITY_N_SHAPES; shape++)
        {
          g_autoptr (AcuityKernel) kernel = preset (settings, shape);

          g_assert_cmpfloat_with_epsilon (moment (kernel, 0, 0), !(edge_finders >> shape & 1),
                                          1e-12);
        }
    }
}

static void
test_apertures (void)
{
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) disc = NULL;
  g_autoptr (AcuityKernel) triangle = NULL;
  g_autoptr (AcuityKernel) motion = NULL;

  settings.radius = 40.3;
  settings.sides = 3;
  settings.angle = 90;
  disc = preset (settings, ACUITY_SHAPE_DISC);
  triangle = preset (settings, ACUITY_SHAPE_POLYGON);
  /* Inside, a weight is one over the area. */
  g_assert_cmpfloat_with_epsilon (weight (disc, 0, 0) * G_PI * 40.3 * 40.3, 1, 1e-3);
  g_assert_cmpfloat_with_epsilon (weight (triangle, 0, 0) * 0.75 * sqrt (3) * 40.3 * 40.3, 1, 5e-3);
  g_assert_true (weight (triangle, 0, 35) > 0 && weight (triangle, 0, -35) == 0);

  settings.angle = 30;
  motion = preset (settings, ACUITY_SHAPE_MOTION);
  g_assert_cmpfloat_with_epsilon (moment (motion, 1, 1) / moment (motion, 2, 0), tan (G_PI / 6),
                                  0.01);
  g_assert_cmpfloat_with_epsilon (sqrt (3 * (moment (motion, 2, 0) + moment (motion, 0, 2))), 40.8,
                                  0.3);
}

static void
test_band_passes (void)
{
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) log = preset (settings, ACUITY_SHAPE_LOG);
  g_autoptr (AcuityKernel) dog = preset (settings, ACUITY_SHAPE_DOG);
  g_autoptr (AcuityKernel) gabor = NULL;

  /* The response to x^2, whose Laplacian is 2, with sigma 2. */
  g_assert_cmpfloat_with_epsilon (moment (log, 2, 0), 2 * 4, 0.1);
  g_assert_cmpfloat_with_epsilon (moment (dog, 2, 0), 4 - 4 * 1.6 * 1.6, 0.05);

  settings.sigma = 8;
  settings.aspect = 0.5;
  gabor = preset (settings, ACUITY_SHAPE_GABOR);
  g_assert_cmpfloat_with_epsilon (weight (gabor, 3, 0) / weight (gabor, 0, 0), -exp (-9.0 / 128),
                                  1e-3);
  g_assert_cmpfloat_with_epsilon (weight (gabor, 0, 4) / weight (gabor, 0, 0), exp (-0.5), 1e-3);
}

static void
test_separation (void)
{
  g_autoptr (AcuityKernel) kernel = kernel_new_random (5, 4, -1, TRUE);
  float row[5];
  float column[4];

  g_assert_true (acuity_kernel_separate (kernel, 2.0, row, column));
  g_assert_cmpfloat_with_epsilon (row[3] * column[2], *acuity_kernel_at (kernel, 3, 2) / 2, 1e-7);
  *acuity_kernel_at (kernel, 3, 2) *= 1.00001;
  g_assert_false (acuity_kernel_separate (kernel, 1.0, row, column));
}

static void
test_picture (void)
{
  const AcuityKernel kernel = { 2, 1, (double[]){ -2, 2 } };
  g_autofree guint8 (*pixels)[32][4] = (gpointer)acuity_kernel_picture (&kernel, 32);

  g_assert_cmpint (pixels[0][0][3], ==, 0);
  g_assert_cmpint (pixels[16][15][0], <, pixels[16][15][2]);
  g_assert_cmpint (pixels[16][16][0], ==, 255);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/sums", test_sums);
  g_test_add_func ("/apertures", test_apertures);
  g_test_add_func ("/band-passes", test_band_passes);
  g_test_add_func ("/separation", test_separation);
  g_test_add_func ("/picture", test_picture);
  return g_test_run ();
}
