/* Fields, the flow and the night's stages, on pictures that are drawn from formulas. */
#include "core/filters/align/series.h"
#include "core/filters/align/sky/bend.h"
#include "core/lib/flow/flow.h"
#include "tests/core/sift/scenes.h"

/* ---- Fields ---- */

/* A slope, and a tear between the fourth and the fifth column. */
static void
test_field_is_linear_but_for_tears (void)
{
  AcuityOffset offsets[5][8];
  AcuityField field;

  for (int j = 0; j < 5; j++)
    for (int i = 0; i < 8; i++)
      offsets[j][i] = (AcuityOffset){ 0.1F * i + (i > 3 ? 7.0F : 0), -0.2F * j };
  field = acuity_field_new (offsets[0], 8, 5, 3, NULL);
  field.x = -4;
  field.y = 2;
  for (int y = -5; y < 25; y++)
    {
      AcuityOffset row[40];

      acuity_field_row (&field, -12, y, 40, row);
      for (int x = -12; x < 28; x++)
        {
          const double u = CLAMP ((x + 4.5) / 3 - 0.5, 0, 7);
          const double v = CLAMP ((y - 1.5) / 3 - 0.5, 0, 4);
          const gboolean is_torn = u >= 3 && u < 4;
          const AcuityOffset found = acuity_field_at (&field, x, y);
          const AcuityRect bounds = acuity_field_bounds (&field, (AcuityRect){ x, y, 1, 1 });

          g_assert_cmpfloat_with_epsilon (found.x, 0.3 * (is_torn ? round (u) : u) + 21 * (u > 3.5),
                                          1e-3);
          g_assert_cmpfloat_with_epsilon (found.y, -0.6 * (is_torn ? round (v) : v), 1e-3);
          g_assert_cmpfloat (hypotf (row[x + 12].x - found.x, row[x + 12].y - found.y), <, 1e-5);
          g_assert_true (x + found.x >= bounds.x && x + found.x + 1 <= bounds.x + bounds.width);
          g_assert_true (y + found.y >= bounds.y && y + found.y + 1 <= bounds.y + bounds.height);
        }
    }
  acuity_field_clear (&field);
}

/* ---- The flow ---- */

static float
texture (double x, double y, double blur)
{
  double sum = 0.5;

  for (int k = 1; k <= 12; k++)
    sum += 0.04 * exp (-0.5 * pow (0.07 * k * blur, 2))
           * sin ((cos (2.4 * k) * x + sin (2.4 * k) * y) * 0.07 * k + k * k);
  return (float)sum;
}

/* From the second picture to the first. */
static AcuityPoint
way_back (double x, double y)
{
  return (AcuityPoint){ x - 3 * sin (y / 40), y + 2 + x / 100 };
}

static AcuityField
find_flow (int width, int height, gboolean is_bent, AcuityFlowSettings settings, int threads)
{
  g_auto (AcuityPlane) fixed = acuity_plane_new (width, height, NULL);
  g_auto (AcuityPlane) moving = acuity_plane_new (width, height, NULL);
  AcuityField field;

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        const AcuityPoint at = is_bent ? way_back (x, y) : (AcuityPoint){ x, y };

        acuity_plane_row (&fixed, y)[x] = texture (x, y, 0);
        acuity_plane_row (&moving, y)[x]
            = x / 10 == 9 && y / 10 == 7 ? NAN : texture (at.x, at.y, 0);
      }
  g_assert_true (acuity_flow_find ((AcuityPlane[]){ fixed, moving }, &settings,
                                   &(AcuityJob)ACUITY_JOB_INIT (threads), &field, NULL));
  return field;
}

static void
test_flow_on_any_threads (void)
{
  const AcuityFlowSettings settings = { 1, 30000, TRUE };
  AcuityField one = find_flow (401, 263, TRUE, settings, 1);
  AcuityField many = find_flow (401, 263, TRUE, settings, 5);
  const gsize bytes = sizeof (AcuityNudge) * 201 * 132;

  g_assert_cmpint (one.spacing, ==, 2);
  g_assert_cmpmem (one.nudges, bytes, many.nudges, bytes);
  for (int y = 12; y < 251; y++)
    for (int x = 12; x < 389; x++)
      {
        const AcuityOffset by = acuity_field_at (&one, x, y);
        const AcuityPoint back = way_back (x + by.x, y + by.y);

        g_assert_cmpfloat (hypot (back.x - x, back.y - y), <, 0.3);
      }
  acuity_field_clear (&one);
  acuity_field_clear (&many);
}

/* Dark bars, which are sharp in one row. Blur spreads light, so the bars seem to grow thinner. */
static float
bars (double x, double y, double focus)
{
  const double blur = 0.5 + fabs (y - focus) / 16;

  return (float)sqrt (texture (x, y, blur)
                      * (0.52 + 0.48 * erf (sin (x / 5) * 5 / blur / G_SQRT2)));
}

static void
test_flow_follows_no_blur (void)
{
  g_auto (AcuityPlane) fixed = acuity_plane_new (400, 260, NULL);
  g_auto (AcuityPlane) moving = acuity_plane_new (400, 260, NULL);
  AcuityField field;

  for (int y = 0; y < fixed.height; y++)
    for (int x = 0; x < fixed.width; x++)
      {
        acuity_plane_row (&fixed, y)[x] = bars (x, y, 70);
        acuity_plane_row (&moving, y)[x] = bars (way_back (x, y).x, way_back (x, y).y, 190);
      }
  g_assert_true (acuity_flow_find ((AcuityPlane[]){ fixed, moving },
                                   &(AcuityFlowSettings){ 1, 1 << 20, TRUE },
                                   &(AcuityJob)ACUITY_JOB_INIT (2), &field, NULL));
  g_assert_nonnull (field.nudges);
  for (int y = 30; y < 230; y++)
    for (int x = 30; x < 370; x++)
      {
        const AcuityOffset by = acuity_field_at (&field, x, y);

        g_assert_cmpfloat_with_epsilon (way_back (x + by.x, y + by.y).x, x, 2);
        g_assert_cmpfloat_with_epsilon (acuity_field_at (&field, x + 1, y).x, by.x, 0.1);
      }
  acuity_field_clear (&field);
}

static void
test_no_flow_in_any_size (void)
{
  static const int sizes[][2] = { { 1, 1 }, { 2, 300 }, { 700, 5 }, { 13, 13 }, { 161, 83 } };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      AcuityField field
          = find_flow (sizes[i][0], sizes[i][1], FALSE, (AcuityFlowSettings){ 2, 500, TRUE }, 2);

      g_assert_null (field.nudges);
      field = find_flow (sizes[i][0], sizes[i][1], FALSE, (AcuityFlowSettings){ 2, 500 }, 2);
      g_assert_cmpint ((gint64)field.held.width * field.held.height, <=, 500);
      g_assert_cmpfloat (acuity_field_reach (&field), <, 0.05);
      acuity_field_clear (&field);
    }
}

/* ---- The night ---- */

static void
test_bend_takes_only_what_is_there (void)
{
  const AcuityMatrix identity = acuity_matrix_shift (0, 0);
  AcuityPair pairs[200];

  for (int strength = 0; strength < 2; strength++)
    {
      AcuityBend bend;

      for (int i = 0; i < 200; i++)
        {
          const AcuityPoint at = { g_random_double () * 900, g_random_double () * 600 };

          pairs[i] = (AcuityPair){ at, at, { 1, 0, 1 } };
          pairs[i].from.x += strength * 1e-5 * at.x * at.y + g_random_double_range (-0.1, 0.1);
          pairs[i].from.y += g_random_double_range (-0.1, 0.1);
        }
      bend = acuity_bend_fit (pairs, 200, &identity);
      g_assert_cmpint (bend.degree, ==, (gint64)2 * strength);
      g_assert_cmpfloat_with_epsilon (acuity_bend_at (&bend, (AcuityPoint){ 700, 500 }).x,
                                      strength * 3.5, 0.05);
    }
}

/* Stars over a jagged horizon, or a planet alone. */
static Picture *
night_new (gboolean has_stars, double x, double y)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  Picture *picture = scene_new_flat (300, 220, 1, 0.15F);

  for (int i = 0; i < (has_stars ? 50 : 1); i++)
    {
      const double across = 60 + g_rand_double (random) * 180 * (has_stars ? 1.3 : 1);

      scene_add_blob (picture, across - x, 40 + g_rand_double (random) * 140 - y,
                      has_stars ? 1.2 : 7, 0.5);
    }
  for (int i = 0; has_stars && i < 300; i += 20)
    picture_fill_channel (picture, 0, (AcuityRect){ i, 190 - i % 60 / 2, 20, 30 + i % 60 / 2 },
                          0.03F);
  for (gsize i = 0; i < picture_count (picture); i++)
    picture->values[i] += (float)g_random_double_range (-0.01, 0.01);
  return picture;
}

static void
test_nights (void)
{
  for (int has_stars = 0; has_stars < 2; has_stars++)
    {
      g_autoptr (Picture) first = night_new (has_stars, 0, 0);
      g_autoptr (Picture) second = night_new (has_stars, 7.3, -4.4);
      AcuitySurface sources[] = { picture_surface (first), picture_surface (second) };
      const Babl *format = babl_format ("Y' float");
      g_autoptr (GBytes) facts = acuity_series_to_bytes (acuity_series_new (
          (AcuityLayer[]){ { &sources[0], format, 50, -30 }, { &sources[1], format, 50, -30 } },
          2));
      const AcuityAlignment *found = acuity_series_align (
          acuity_series_of_bytes (facts), acuity_cpu_backend (), &(AcuityAlignSettings){ 0 },
          &(AcuityJob)ACUITY_JOB_INIT (3), NULL);
      const AcuityField *field = (const AcuityField *)g_bytes_get_data (facts, NULL) + 1;
      const AcuityMatrix truth = acuity_matrix_shift (7.3, -4.4);

      g_assert_cmpint (found[1].basis, ==, has_stars ? ACUITY_BY_STARS : ACUITY_BY_BODY);
      g_assert_cmpfloat (acuity_matrix_distance (&found[1].matrix, &truth, sources->held), <, 0.1);
      g_assert_cmpint (field->nudges != NULL, ==, has_stars);
      for (int x = 50; has_stars && x < 350; x++)
        {
          g_assert_cmpfloat_with_epsilon (acuity_field_at (field, x, 100).x, 0, 0.1);
          g_assert_cmpfloat_with_epsilon (acuity_field_at (field, x, 165).x, 7.3, 0.1);
        }
    }
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/field/is-linear-but-for-tears", test_field_is_linear_but_for_tears);
  g_test_add_func ("/flow/on-any-threads", test_flow_on_any_threads);
  g_test_add_func ("/flow/follows-no-blur", test_flow_follows_no_blur);
  g_test_add_func ("/flow/none-in-any-size", test_no_flow_in_any_size);
  g_test_add_func ("/night/bend-takes-only-what-is-there", test_bend_takes_only_what_is_there);
  g_test_add_func ("/night/stars-ground-and-planet", test_nights);
  return g_test_run ();
}
