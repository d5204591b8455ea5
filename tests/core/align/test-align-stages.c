/* Alignment's stages on every back end, against plain loops. */
#include "core/filters/align/resample.h"
#include "core/filters/align/stages.h"
#include "core/lib/flow/field.h"
#include "tests/core/support.h"

static void
test_reduce (const AcuityBackend *backend)
{
  for (int channels = 1; channels <= 4; channels++)
    {
      const int step = channels;
      g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
      g_autoptr (Picture) picture = picture_new_random (70 * step, 9 * step, channels, 0.3, 1);
      g_autoptr (Picture) expected = picture_new (70, 9, 1);
      g_autoptr (Picture) actual = NULL;
      AcuityReduction reduction = { .step = step };

      picture_fill_channel (expected, 0, (AcuityRect){ 0, 0, 70, 9 }, 0);
      picture_at (picture, 5, 3)[0] = NAN;
      for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++)
          {
            const float *p = picture_at (picture, x, y);
            double luma = channels < 3 ? p[0] : 0.299 * p[0] + 0.587 * p[1] + 0.114 * p[2];

            *picture_at (expected, x / step, y / step)
                += luma / (channels % 2 ? 1 : p[channels - 1]) / (step * step);
          }
      reduction.from = picture_upload (lane, picture);
      reduction.to = acuity_lane_image (lane, 70, 9, 1);
      acuity_align_stages (backend)->reduce (lane, &reduction);
      actual = picture_download (lane, &reduction.to);
      assert_pictures_match (actual, expected, 1e-5, 0);
    }
}

/* ---- Matching ---- */

static int
distance_between (const guint8 *a, const guint8 *b)
{
  int sum = 0;

  for (int i = 0; i < ACUITY_ALIGN_DESCRIPTOR; i++)
    sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

static void
check_nearest (const guint8 *query, AcuityDescriptors candidates, AcuityNearest nearest)
{
  int second = G_MAXINT32;

  g_assert_true (nearest.index >= 0 && nearest.index < candidates.count);
  for (int c = 0; c < candidates.count; c++)
    {
      int distance
          = distance_between (query, candidates.bytes + (gsize)c * ACUITY_ALIGN_DESCRIPTOR);

      if (c == nearest.index)
        g_assert_cmpint (distance, ==, nearest.distance);
      else
        second = MIN (second, distance);
      g_assert_cmpint (distance, >=, nearest.distance + (c < nearest.index));
    }
  g_assert_cmpint (nearest.second_distance, ==, second);
}

/* Some descriptors come twice, and some have the extreme values. */
static void
test_nearest (const AcuityBackend *backend)
{
  static const int counts[][2] = { { 1, 1 }, { 3, 129 }, { 301, 2 }, { 259, 400 } };
  static guint8 bytes[700][ACUITY_ALIGN_DESCRIPTOR];
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);

  lane->threads = 3;
  for (int i = 0; i < 700; i++)
    for (int k = 0; k < ACUITY_ALIGN_DESCRIPTOR; k++)
      bytes[i][k] = i % 100 < 2              ? i % 2 * 255
                    : i >= 150 && i % 3 == 0 ? bytes[i - 150][k]
                                             : g_random_int_range (0, 256);
  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      AcuityDescriptors candidates = { bytes[300], counts[i][1] };
      AcuityNearest nearest[301];

      acuity_align_stages (backend)->find_nearest (
          lane, (AcuityDescriptors){ bytes[1], counts[i][0] }, candidates, nearest);
      g_assert_no_error (lane->error);
      for (int q = 0; q < counts[i][0]; q++)
        check_nearest (bytes[1 + q], candidates, nearest[q]);
    }
}

/* ---- Resampling ---- */

/* RGB gains alpha; grey, like a mask, does not. */
static Picture *
resample_along (const AcuityBackend *backend, const Picture *picture, AcuityMatrix matrix,
                const AcuityField *field, AcuityJob job)
{
  Picture *result = picture_new (75, 50, picture->channels == 3 ? 4 : picture->channels);
  AcuitySurface source = picture_surface (picture);
  AcuitySurface sink = picture_surface (result);
  g_autoptr (GError) error = NULL;

  run_task ((AcuityTask){ &acuity_resample_filter,
                          &(AcuityResampleSettings){ matrix },
                          &(AcuityLayer){ &source, picture_format (picture) },
                          1,
                          { &sink, picture_format (result) },
                          sink.held,
                          field ? g_bytes_new (field, sizeof *field) : NULL },
            backend, &job, &error);
  g_assert_no_error (error);
  return result;
}

static Picture *
resample (const AcuityBackend *backend, const Picture *picture, AcuityMatrix matrix, AcuityJob job)
{
  return resample_along (backend, picture, matrix, NULL, job);
}

static double
lanczos (double distance)
{
  double angle = G_PI * distance;

  if (fabs (distance) >= 4)
    return 0;
  return angle == 0 ? 1 : 4 * sin (angle) * sin (angle / 4) / (angle * angle);
}

/* Colour times alpha. */
static void
sample (const Picture *picture, AcuityPoint at, double stretch, double sums[4])
{
  int colors = picture->channels < 3 ? 1 : 3;
  int reach = (int)(4 * stretch) + 2;
  double total = 0;

  for (int y = (int)at.y - reach; y <= (int)at.y + reach; y++)
    for (int x = (int)at.x - reach; x <= (int)at.x + reach; x++)
      {
        const float *pixel = picture_at (picture, CLAMP (x, 0, picture->width - 1),
                                         CLAMP (y, 0, picture->height - 1));
        double weight = lanczos ((x + 0.5 - at.x) / stretch) * lanczos ((y + 0.5 - at.y) / stretch);

        total += weight;
        weight *= colors < picture->channels ? pixel[colors] : 1;
        for (int c = 0; c <= colors; c++)
          sums[c] += weight * (c < colors ? pixel[c] : 1);
      }
  for (int c = 0; c < 4; c++)
    sums[c] /= total;
}

static void
check_pixel (const Picture *result, int x, int y, const Picture *picture, AcuityPoint at,
             double stretch)
{
  int colors = picture->channels < 3 ? 1 : 3;
  double inside = MIN (MIN (at.x, picture->width - at.x), MIN (at.y, picture->height - at.y));
  const float *pixel = picture_at (result, x, y);
  double sums[4] = { 0 };

  if (inside > -0.49)
    sample (picture, at, stretch, sums);
  for (int c = 0; c < colors && inside > -0.49; c++)
    g_assert_cmpfloat_with_epsilon (pixel[c], sums[c] / sums[colors], 0.004);
  if (colors < result->channels)
    g_assert_cmpfloat_with_epsilon (pixel[colors],
                                    MIN (sums[colors], 1) * CLAMP (inside + 0.5, 0, 1), 0.011);
}

static void
check_resampled (const Picture *result, const Picture *picture, AcuityMatrix matrix, double stretch)
{
  AcuityMatrix back = acuity_matrix_invert (matrix);

  for (int y = 0; y < result->height; y++)
    for (int x = 0; x < result->width; x++)
      check_pixel (result, x, y, picture,
                   acuity_matrix_apply (&back, (AcuityPoint){ x + 0.5, y + 0.5 }), stretch);
}

static void
test_resample (const AcuityBackend *backend)
{
  static const AcuityMatrix matrices[] = {
    { { { 0.98, -0.2, 9.3 }, { 0.19, 1.02, -6.1 }, { 4e-4, -3e-4, 1 } } },
    { { { -2.5, 0, 130 }, { 0.3, -2.4, 70 }, { 0, 0, 1 } } },
    { { { 0.3, 0.4, 10 }, { -0.4, 0.3, 30 }, { 0, 0, 1 } } },
    /* The horizon crosses the result. */
    { { { 1, 0, 0 }, { 0, 1.3, 0 }, { 0.016, 0, 1 } } },
  };

  for (int i = 0; i < 4; i++)
    for (int channels = 1; channels <= 4; channels++)
      {
        g_autoptr (Picture) picture = picture_new_random (i == 3 ? 10 : 61, 43, channels, 0.5, 1);
        g_autoptr (Picture) whole
            = resample (backend, picture, matrices[i], (AcuityJob)ACUITY_JOB_INIT (1));
        g_autoptr (Picture) tiled
            = resample (backend, picture, matrices[i], (AcuityJob){ 3, 1 << 28, 1 << 28, 23, 7 });

        check_resampled (whole, picture, matrices[i], i == 2 ? 2 : 1);
        assert_pictures_match (tiled, whole, 0, 0);
      }
}

/* The field is a wave with a tear, and ends within the result. */
static void
test_resample_along_a_field (const AcuityBackend *backend)
{
  const AcuityMatrix matrix = { { { 0.98, -0.1, 9.3 }, { 0.1, 1.02, -3.1 }, { 4e-4, 0, 1 } } };
  const AcuityMatrix back = acuity_matrix_invert (matrix);
  g_autoptr (Picture) picture = picture_new_random (61, 43, 3, 0.5, 1);
  AcuityOffset offsets[14 * 22];
  AcuityField field;
  Picture *results[2];

  for (int i = 0; i < 14 * 22; i++)
    offsets[i] = (AcuityOffset){ sinf (i % 22 * 0.3F) + (i % 22 > 9 ? -6.0F : 0), i * 0.004F };
  field = acuity_field_new (offsets, 22, 14, 3, NULL);
  field.x = 4;
  results[0] = resample_along (backend, picture, matrix, &field, (AcuityJob)ACUITY_JOB_INIT (1));
  results[1] = resample_along (backend, picture, matrix, &field,
                               (AcuityJob){ 3, 1 << 28, 1 << 28, 23, 7 });
  assert_pictures_match (results[1], results[0], 0, 0);
  for (int y = 0; y < results[0]->height; y++)
    for (int x = 0; x < results[0]->width; x++)
      {
        const AcuityOffset by = acuity_field_at (&field, x, y);

        check_pixel (results[0], x, y, picture,
                     acuity_matrix_apply (&back, (AcuityPoint){ x + 0.5 + by.x, y + 0.5 + by.y }),
                     1);
      }
  picture_free (results[0]);
  picture_free (results[1]);
  acuity_field_clear (&field);
}

static void
test_whole_pixels_are_copied (const AcuityBackend *backend)
{
  g_autoptr (Picture) picture = picture_new_random (90, 60, 3, -5, 5);
  g_autoptr (Picture) result
      = resample (backend, picture, acuity_matrix_shift (-7, -3), (AcuityJob)ACUITY_JOB_INIT (2));

  for (int y = 0; y < result->height; y++)
    for (int x = 0; x < result->width; x++)
      for (int c = 0; c < 4; c++)
        g_assert_cmpfloat (picture_at (result, x, y)[c], ==,
                           c < 3 ? picture_at (picture, x + 7, y + 3)[c] : 1);
}

static void
test_hidden_color_stays_hidden (const AcuityBackend *backend)
{
  g_autoptr (Picture) picture = picture_new (75, 50, 2);
  g_autoptr (Picture) result = NULL;
  AcuityRect hole = { 20, 10, 30, 20 };

  picture_fill_channel (picture, 0, (AcuityRect){ 0, 0, 75, 50 }, 0.25F);
  picture_fill_channel (picture, 1, (AcuityRect){ 0, 0, 75, 50 }, 1);
  picture_fill_channel (picture, 0, hole, NAN);
  picture_fill_channel (picture, 1, hole, 0);
  result
      = resample (backend, picture, acuity_matrix_shift (0.4, 0.7), (AcuityJob)ACUITY_JOB_INIT (2));
  for (gsize i = 0; i < picture_count (result); i += 2)
    if (result->values[i + 1] != 0)
      g_assert_cmpfloat_with_epsilon (result->values[i], 0.25, 1e-4);
  g_assert_cmpfloat (picture_at (result, 35, 20)[1], ==, 0);
  g_assert_cmpfloat (picture_at (result, 10, 40)[1], ==, 1);
}

/* Each stays one value of its kind, where its pixel's centre lands, and all others are numbers. */
static void
test_no_numbers_do_not_spread (const AcuityBackend *backend)
{
  const float odd[] = { NAN, INFINITY, -INFINITY };

  for (int channels = 3; channels <= 4; channels++)
    for (int halves = 0; halves < 2; halves++)
      {
        const AcuityMatrix matrix
            = { { { halves ? 0.5 : 1, 0, 0.4 }, { 0, halves ? 0.5 : 1, 0.7 }, { 0, 0, 1 } } };
        g_autoptr (Picture) picture = picture_new (160, 110, channels);
        g_autoptr (Picture) expected = picture_new (75, 50, 4);
        g_autoptr (Picture) result = NULL;

        for (int c = 0; c < 4; c++)
          {
            picture_fill_channel (expected, c, (AcuityRect){ 0, 0, 75, 50 }, c < 3 ? 0.25F : 1);
            if (c < channels)
              picture_fill_channel (picture, c, (AcuityRect){ 0, 0, 160, 110 }, c < 3 ? 0.25F : 1);
          }
        for (int c = 0; c < 3; c++)
          {
            picture_at (picture, 20 + 2 * c, 31)[c] = odd[c];
            picture_at (expected, halves ? 10 + c : 20 + 2 * c, halves ? 16 : 32)[c] = odd[c];
          }
        result = resample (backend, picture, matrix, (AcuityJob)ACUITY_JOB_INIT (2));
        for (int y = 2; y < result->height; y++)
          for (int i = 4; i < 4 * result->width; i++)
            {
              const float found = picture_at (result, 0, y)[i];
              const float right = picture_at (expected, 0, y)[i];

              g_assert_true (isnan (right) ? isnan (found)
                                           : found == right || fabsf (found - right) < 1e-5F);
            }
      }
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("reduce", test_reduce);
  tests_add_for_backends ("nearest", test_nearest);
  tests_add_for_backends ("resample", test_resample);
  tests_add_for_backends ("resample-along-a-field", test_resample_along_a_field);
  tests_add_for_backends ("whole-pixels-are-copied", test_whole_pixels_are_copied);
  tests_add_for_backends ("hidden-color-stays-hidden", test_hidden_color_stays_hidden);
  tests_add_for_backends ("no-numbers-do-not-spread", test_no_numbers_do_not_spread);
  return g_test_run ();
}
