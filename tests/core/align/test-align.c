/* Fitting, tones, the canvas and whole series, on data whose answers are known. */
#include "core/device.h"
#include "core/error.h"
#include "core/filters/align/canvas.h"
#include "core/filters/align/consensus.h"
#include "core/filters/align/tones.h"
#include "core/median.h"
#include "tests/core/sift/scenes.h"

static const AcuityRect frame_rect = { 0, 0, 3000, 2000 };

static const AcuityMatrix truths[] = {
  [ACUITY_MODEL_HOMOGRAPHY] = { { { 0.9, -0.3, 200 }, { 0.25, 1.1, -90 }, { 4e-5, -6e-5, 1 } } },
  [ACUITY_MODEL_AFFINE] = { { { 0.9, -0.3, 200 }, { 0.15, 1.1, -90 }, { 0, 0, 1 } } },
  [ACUITY_MODEL_SIMILARITY] = { { { -1.2, -0.5, 4000 }, { 0.5, -1.2, 900 }, { 0, 0, 1 } } },
  [ACUITY_MODEL_RIGID] = { { { 0.6, -0.8, 700 }, { 0.8, 0.6, -900 }, { 0, 0, 1 } } },
  [ACUITY_MODEL_TRANSLATION] = { { { 1, 0, -311.3 }, { 0, 1, 72.8 }, { 0, 0, 1 } } },
};

static double
corner_error (const AcuityMatrix *found, const AcuityMatrix *truth, AcuityRect rect)
{
  double sum = 0;

  for (int i = 0; i < 4; i++)
    sum += sqrt (
        acuity_squared_distance (acuity_matrix_apply (found, acuity_rect_corner (rect, i)),
                                 acuity_matrix_apply (truth, acuity_rect_corner (rect, i))));
  return sum / 4;
}

static AcuityPoint
anywhere (void)
{
  double x = g_random_double_range (0, frame_rect.width);

  return (AcuityPoint){ x, g_random_double_range (0, frame_rect.height) };
}

/* ---- Fitting ---- */

static void
test_a_quarter_of_the_matches_is_enough (void)
{
  for (gsize model = 0; model < G_N_ELEMENTS (truths); model++)
    {
      g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (AcuityMatch));
      AcuityMatrix found;
      AcuityMatrix again;

      for (int i = 0; i < 800; i++)
        {
          AcuityMatch match = { anywhere (), .spread = 1 };

          match.to = i % 4 ? anywhere () : acuity_matrix_apply (&truths[model], match.from);
          match.to.x += g_random_double_range (-0.5, 0.5);
          match.to.y += g_random_double_range (-0.5, 0.5);
          g_array_append_val (matches, match);
        }
      g_assert_true (acuity_consensus_find (model, matches, frame_rect, &found));
      g_assert_cmpfloat (corner_error (&found, &truths[model], frame_rect), <, 0.3);
      g_assert_true (acuity_consensus_find (model, matches, frame_rect, &again));
      g_assert_cmpfloat (corner_error (&found, &again, frame_rect), ==, 0);
    }
}

static void
test_a_line_fixes_only_simple_models (void)
{
  AcuityMatrix identity = acuity_matrix_shift (0, 0);
  AcuityPair pairs[100];

  for (int i = 0; i < 100; i++)
    pairs[i] = (AcuityPair){ { 30.0 * i, 7.0 * i }, { 30.0 * i, 7.0 * i }, { 1, 0, 1 } };
  for (gsize model = 0; model < G_N_ELEMENTS (truths); model++)
    g_assert_cmpint (acuity_fit_uncertainty (model, pairs, 100, &identity, frame_rect) < 1, ==,
                     model >= ACUITY_MODEL_SIMILARITY);
  g_assert_cmpfloat_with_epsilon (
      acuity_fit_uncertainty (ACUITY_MODEL_TRANSLATION, pairs, 100, &identity, frame_rect),
      sqrt (2.0 / 100), 1e-9);
}

static void
test_median (void)
{
  for (int count = 1; count < 60; count++)
    {
      double values[60];
      double median;
      int below = 0;
      int above = 0;

      for (int i = 0; i < count; i++)
        values[i] = g_random_int_range (0, 12);
      median = acuity_median (values, count);
      for (int i = 0; i < count; i++)
        {
          below += values[i] < median;
          above += values[i] > median;
        }
      g_assert_true (2 * below <= count && 2 * above < count);
    }
}

/* One picture has lost its lights, and the other its shadows. */
static void
test_tones_meet (void)
{
  static float bright[5000];
  static float dark[5000];
  static AcuityTones tones[2];

  for (int i = 0; i < 5000; i++)
    {
      double light = g_random_double ();

      bright[i] = fmin (1.5 * sqrt (light), 1);
      dark[i] = fmax (0.5 * light - 0.05, 0);
    }
  acuity_tones_match ((float *[]){ bright, dark }, 5000, (AcuityTones *[]){ &tones[0], &tones[1] });
  for (int i = 0; i < 5000; i++)
    g_assert_cmpfloat_with_epsilon (acuity_tones_apply (&tones[0], bright[i]),
                                    acuity_tones_apply (&tones[1], dark[i]), 0.02);
  g_assert_cmpfloat (acuity_tones_apply (&tones[0], 1) - acuity_tones_apply (&tones[0], 0), >, 0.3);
}

/* ---- The canvas ---- */

static void
test_crop (void)
{
  const double s = G_SQRT2 / 2;
  AcuityRect square = { 0, 0, 1000, 1000 };
  AcuityRect frames[] = { square, square };
  AcuityAlignment alignments[] = {
    { ACUITY_VERDICT_ALIGNED, acuity_matrix_shift (0, 0) },
    { ACUITY_VERDICT_ALIGNED, { { { s, -s, 500 }, { s, s, 500 - 1000 * s }, { 0, 0, 1 } } } },
  };
  AcuityRect old = { 0, 0, 1000, 1000 };
  g_autoptr (GError) error = NULL;
  AcuityRect canvas;

  /* The largest rectangle in a turned square has half its area. */
  g_assert_true (
      acuity_canvas_choose (ACUITY_CANVAS_CROP, old, frames, alignments, 2, &canvas, NULL));
  g_assert_cmpfloat_with_epsilon (canvas.width * canvas.height, 499000, 1000);
  g_assert_cmpfloat_with_epsilon (canvas.x + canvas.width / 2.0, 500, 1);
  g_assert_cmpfloat_with_epsilon (canvas.y + canvas.height / 2.0, 500, 1);

  alignments[1].matrix = acuity_matrix_shift (1200, 0);
  g_assert_false (
      acuity_canvas_choose (ACUITY_CANVAS_CROP, old, frames, alignments, 2, &canvas, &error));
  g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_INPUT);
  alignments[1].matrix = acuity_matrix_shift (60000, 60000);
  g_assert_false (
      acuity_canvas_choose (ACUITY_CANVAS_EXPAND, old, frames, alignments, 2, &canvas, NULL));
}

/* ---- Series ---- */

/* Blobs are drawn where they belong in each frame, so the shift is exact. */
static Picture *
frame_new (double x, double y)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  Picture *picture = scene_new_flat (260, 200, 2, 0.5F);

  for (int i = 0; i < 1200; i++)
    {
      double blob[4];

      for (int k = 0; k < 4; k++)
        blob[k] = g_rand_double (random);
      scene_add_blob (picture, 300 * blob[0] - 20 - x, 240 * blob[1] - 20 - y, 1.2 + 3 * blob[2],
                      0.4 * blob[3] - 0.2);
    }
  return picture;
}

static AcuityMatrix
align_pair (const Picture *first, const Picture *second, AcuityJob job, GError **error)
{
  AcuitySurface sources[] = { picture_surface (first), picture_surface (second) };
  const Babl *format = babl_format ("Y'A float");
  g_autoptr (AcuitySeries) series
      = acuity_series_new ((AcuityLayer[]){ { &sources[0], format }, { &sources[1], format } }, 2);
  const AcuityAlignment *alignments = acuity_series_align (
      series, acuity_cpu_backend (), &(AcuityAlignSettings){ 0 }, &job, error);

  return alignments ? alignments[1].matrix : acuity_matrix_shift (0, 0);
}

static void
test_holes_threads_and_cancelling (void)
{
  AcuityMatrix truth = acuity_matrix_shift (5.25, -3.7);
  g_autoptr (Picture) first = frame_new (0, 0);
  g_autoptr (Picture) second = frame_new (5.25, -3.7);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  AcuityRect rect = { 0, 0, 260, 200 };
  AcuityMatrix found[2];

  picture_fill_channel (first, 0, (AcuityRect){ 40, 50, 20, 9 }, NAN);
  picture_fill_channel (second, 0, (AcuityRect){ 200, 30, 3, 3 }, INFINITY);
  picture_fill_channel (second, 1, (AcuityRect){ 100, 100, 50, 50 }, 0);
  found[0] = align_pair (first, second, (AcuityJob)ACUITY_JOB_INIT (1), NULL);
  found[1] = align_pair (first, second, (AcuityJob){ 5, 1 << 28, 0, 96, 64 }, NULL);
  g_assert_cmpfloat (corner_error (&found[0], &truth, rect), <, 0.01);
  g_assert_cmpfloat (corner_error (&found[0], &found[1], rect), ==, 0);

  g_cancellable_cancel (cancellable);
  align_pair (first, second, (AcuityJob){ 1, 1 << 28, .cancellable = cancellable }, &error);
  g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/fit/a-quarter-of-the-matches-is-enough",
                   test_a_quarter_of_the_matches_is_enough);
  g_test_add_func ("/fit/a-line-fixes-only-simple-models", test_a_line_fixes_only_simple_models);
  g_test_add_func ("/fit/median", test_median);
  g_test_add_func ("/tones/meet", test_tones_meet);
  g_test_add_func ("/canvas/crop", test_crop);
  g_test_add_func ("/series/holes-threads-and-cancelling", test_holes_threads_and_cancelling);
  return g_test_run ();
}
