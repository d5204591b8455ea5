/* Stack Layers on every back end. The blends meet their own reference in the tests in GIMP. */
#include "core/backend.h"
#include "core/error.h"
#include "tests/core/sift/meter.h"
#include "tests/core/stack/series.h"

static void
assert_same_bytes (const Picture *a, const Picture *b)
{
  g_assert_cmpmem (a->values, picture_count (a) * sizeof (float), b->values,
                   picture_count (b) * sizeof (float));
}

static void
test_statistics (const AcuityBackend *backend)
{
  static const int cases[][4]
      = { { 1, 1, 3, 2 }, { 67, 31, 3, 5 }, { 270, 9, 1, 8 }, { 21, 17, 3, 33 } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (Series) series
          = series_new_ragged (cases[i][0], cases[i][1], cases[i][2], cases[i][3]);

      for (int mode = ACUITY_STACK_MEAN; mode <= ACUITY_STACK_MAXIMUM; mode++)
        {
          AcuityStackSettings settings = settings_for (mode);
          g_autoptr (Picture) actual = NULL;
          g_autoptr (Picture) expected = NULL;

          settings.clip = i % 2 ? 1.5 : settings.clip;
          actual = series_stack (&series, settings, backend, NULL);
          expected = series_stack_plainly (&series, settings);
          assert_pictures_match (actual, expected, 1e-6, 0);
        }
    }
}

/* Equal values, neighbouring floats, and the ends of the range must all let the search end. */
static void
test_hard_medians (const AcuityBackend *backend)
{
  static const float values[]
      = { 0, 0x1p-149F, 0x1p-148F, 1, 0x1.000002p0F, -1, -3e38F, 3e38F, 1e-20F };
  g_auto (Series) series = { 64, 16, 1, 7 };
  g_autoptr (Picture) actual = NULL;
  g_autoptr (Picture) expected = NULL;

  for (int i = 0; i < series.count; i++)
    {
      Picture *pixels = series.frames[i].pixels = picture_new (64, 16, 1);

      for (gsize k = 0; k < picture_count (pixels); k++)
        pixels->values[k] = values[g_random_int_range (0, G_N_ELEMENTS (values))];
    }
  actual = series_stack (&series, settings_for (ACUITY_STACK_MEDIAN), backend, NULL);
  expected = series_stack_plainly (&series, settings_for (ACUITY_STACK_MEDIAN));
  assert_pictures_match (actual, expected, 0, 0);
}

static void
test_tile_sizes (const AcuityBackend *backend)
{
  g_auto (Series) series = series_new_ragged (150, 93, 3, 4);

  for (int mode = ACUITY_STACK_MEAN; mode <= ACUITY_STACK_HDR; mode++)
    {
      g_auto (AcuityJob) job = ACUITY_JOB_INIT (3);
      g_autoptr (Picture) whole = series_stack (&series, settings_for (mode), backend, NULL);
      g_autoptr (Picture) cut = NULL;
      g_autoptr (Picture) other = NULL;

      job.tile_width = 53;
      job.tile_height = 37;
      cut = series_stack (&series, settings_for (mode), backend, &job);
      g_assert_null (job.notice);
      assert_same_bytes (whole, cut);
      other = series_stack (&series, settings_for (mode), acuity_cpu_backends ()[0], NULL);
      assert_pictures_match (whole, other, 1e-4, 0);
    }
}

/* However the layers of one flat colour are cut and masked, no edge of theirs may show. */
static void
test_edges_do_not_show (const AcuityBackend *backend)
{
  static const int sizes[][2] = { { 1, 1 }, { 3, 40 }, { 141, 75 } };

  for (int i = 0; i < 3; i++)
    {
      g_auto (Series) series = series_new_ragged (sizes[i][0], sizes[i][1], i == 1 ? 1 : 3, 5);
      g_autoptr (Picture) expected = NULL;

      for (int k = 0; k < series.count; k++)
        for (int c = 0; c < series.colors; c++)
          picture_fill_channel (series.frames[k].pixels, c, (AcuityRect){ 0, 0, 999, 999 },
                                0.9F - 0.3F * c);
      expected = series_stack_plainly (&series, settings_for (ACUITY_STACK_MEAN));
      for (int mode = ACUITY_STACK_FOCUS; mode <= ACUITY_STACK_BURST; mode++)
        {
          g_autoptr (Picture) actual = series_stack (&series, settings_for (mode), backend, NULL);

          assert_pictures_match (actual, expected, 1e-5, 0);
        }
    }
}

static void
test_copies_blend_to_themselves (const AcuityBackend *backend)
{
  g_auto (Series) series = series_new_ragged (140, 70, 3, 2);
  g_autoptr (Picture) expected = NULL;
  Frame *frames = series.frames;

  /* The second has alpha and a mask. */
  picture_free (frames[0].pixels);
  frames[0] = frames[1];
  frames[0].pixels = picture_new (frames[1].pixels->width, frames[1].pixels->height, 4);
  frames[0].mask = picture_new (frames[1].mask->width, frames[1].mask->height, 1);
  memcpy (frames[0].pixels->values, frames[1].pixels->values,
          picture_count (frames[1].pixels) * sizeof (float));
  memcpy (frames[0].mask->values, frames[1].mask->values,
          picture_count (frames[1].mask) * sizeof (float));
  expected = series_stack_plainly (&series, settings_for (ACUITY_STACK_MEAN));
  for (int mode = ACUITY_STACK_FOCUS; mode <= ACUITY_STACK_BURST; mode++)
    {
      g_autoptr (Picture) actual = series_stack (&series, settings_for (mode), backend, NULL);

      assert_pictures_match (actual, expected, 1e-5, 0);
    }
}

static void
test_nan_is_transparent (const AcuityBackend *backend)
{
  const AcuityRect hole = { 5, 3, 9, 4 };
  g_auto (Series) series = series_new_ragged (40, 30, 3, 3);
  Picture *pixels = series.frames[1].pixels;

  for (int mode = ACUITY_STACK_MEAN; mode <= ACUITY_STACK_HDR; mode++)
    {
      g_autoptr (Picture) hidden = NULL;
      g_autoptr (Picture) spoilt = NULL;

      picture_fill_channel (pixels, 1, hole, mode % 2 ? NAN : -INFINITY);
      picture_fill_channel (pixels, 3, hole, 1);
      spoilt = series_stack (&series, settings_for (mode), backend, NULL);
      picture_fill_channel (pixels, 1, hole, 0.5F);
      picture_fill_channel (pixels, 3, hole, 0);
      hidden = series_stack (&series, settings_for (mode), backend, NULL);
      assert_same_bytes (spoilt, hidden);
    }
}

static void
test_memory_cap (const AcuityBackend *backend)
{
  g_auto (Series) series = series_new_ragged (300, 260, 3, 6);

  for (int mode = ACUITY_STACK_MAXIMUM; mode <= ACUITY_STACK_FOCUS; mode++)
    {
      g_auto (AcuityJob) job = ACUITY_JOB_INIT (8);
      g_autoptr (Picture) result = NULL;

      job.host_cap = job.card_cap = (gsize)12 << 20;
      result = series_stack (&series, settings_for (mode), meter_wrap (backend), &job);
      g_assert_null (job.notice);
      g_assert_cmpuint (meter_peak (), <=, job.card_cap);
    }
}

static int allocations_left;

static gpointer
allocate_until_full (AcuityLane *lane, gsize bytes)
{
  if (g_atomic_int_add (&allocations_left, -1) > 0)
    return acuity_cpu_backend ()->allocate (lane, bytes);
  acuity_lane_fail (lane, g_error_new_literal (ACUITY_ERROR, ACUITY_ERROR_GPU, "Full."));
  return NULL;
}

/* Wherever a device fails, the processor gives the whole result. */
static void
test_fallback (void)
{
  g_auto (Series) series = series_new_ragged (100, 80, 3, 3);
  static AcuityBackend failing; /* Its idle lanes outlast the test. */

  failing = *acuity_cpu_backend ();
  failing.allocate = allocate_until_full;
  for (int mode = ACUITY_STACK_MAXIMUM; mode <= ACUITY_STACK_FOCUS; mode++)
    for (int allowed = 0; allowed < (mode == ACUITY_STACK_FOCUS ? 20 : 3); allowed++)
      {
        g_auto (AcuityJob) job = ACUITY_JOB_INIT (2);
        g_autoptr (Picture) expected
            = series_stack (&series, settings_for (mode), acuity_cpu_backend (), NULL);
        g_autoptr (Picture) actual = NULL;

        allocations_left = allowed;
        actual = series_stack (&series, settings_for (mode), &failing, &job);
        g_assert_nonnull (job.notice);
        assert_same_bytes (actual, expected);
      }
}

/* ---- Layers that are read as GIMP's are ---- */

typedef struct
{
  GThread *owner;
  gsize pixels_read;
  double progress;
  GCancellable *cancel_halfway;
} Watch;

static void
read_grey (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  Watch *watch = data;

  g_assert_true (g_thread_self () == watch->owner);
  g_assert_true (rect.x >= 0 && rect.y >= 0 && rect.x + rect.width <= 1100
                 && rect.y + rect.height <= 600);
  for (int y = 0; y < rect.height; y++)
    memset (pixels.data + y * pixels.stride, 77, rect.width);
  watch->pixels_read += (gsize)rect.width * rect.height;
}

static void
write_grey (AcuityRect rect, AcuityPixels pixels, gpointer data)
{
  g_assert_true (g_thread_self () == ((Watch *)data)->owner);
  g_assert_cmpint (pixels.data[0], ==, 77);
}

static void
note_progress (double fraction, gpointer data)
{
  Watch *watch = data;

  g_assert_cmpfloat (fraction, >, watch->progress);
  watch->progress = fraction;
  if (fraction >= 0.5)
    g_cancellable_cancel (watch->cancel_halfway);
}

static gboolean
stack_watched (Watch *watch, AcuityStackMode mode, GError **error)
{
  AcuitySurface source = { 1100, 600, 1, read_grey, NULL, watch };
  AcuitySurface sink = { 1100, 600, 2, NULL, write_grey, watch };
  const Babl *grey = babl_format ("Y' u8");
  AcuityLayer layers[] = { { &source, grey }, { NULL }, { &source, grey, -9, 30 }, { NULL } };
  AcuityStackSettings settings = settings_for (mode);
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (3);

  job.progress = note_progress;
  job.progress_data = watch;
  job.cancellable = watch->cancel_halfway;
  return run_task (
      (AcuityTask){ &acuity_stack_filter, &settings, layers, 4, { &sink, babl_format ("Y'A u8") } },
      acuity_cpu_backend (), &job, error);
}

/* One, with margins. A focus series is first read whole for its facts, and the other guided modes
 * sample their layers twice, which here is much of them. */
static void
test_readings (void)
{
  static const double most[] = { [ACUITY_STACK_MAXIMUM] = 1,
                                 [ACUITY_STACK_FOCUS] = 1.6 + 1.1,
                                 [ACUITY_STACK_EXPOSURE] = 2.2 + 0.8,
                                 [ACUITY_STACK_BURST] = 1.8 + 0.8,
                                 [ACUITY_STACK_HDR] = 1.8 + 0.8 };

  for (int mode = ACUITY_STACK_MAXIMUM; mode <= ACUITY_STACK_HDR; mode++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GError) error = NULL;
      Watch watch = { g_thread_self () };

      g_assert_true (stack_watched (&watch, mode, NULL));
      g_assert_cmpfloat_with_epsilon (watch.progress, 1, 1e-9);
      g_assert_cmpfloat (watch.pixels_read, <, most[mode] * 2 * 1100 * 600);
      watch = (Watch){ g_thread_self (), .cancel_halfway = cancellable };
      g_assert_false (stack_watched (&watch, mode, &error));
      g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_CANCELLED);
    }
}

static guint8 *
stack_codes (const AcuityBackend *backend, AcuityStackMode mode, AcuityLayer *inputs, int count)
{
  const Babl *format
      = babl_format (babl_format_get_n_components (inputs->format) < 3 ? "YA float" : "RGBA float");
  const AcuityStackSettings settings = settings_for (mode);
  guint8 *pixels = g_malloc0_n ((gsize)150 * 40, 16);
  AcuitySurface sink
      = acuity_surface_for_memory (pixels, 150, 40, babl_format_get_bytes_per_pixel (format));

  g_assert_true (run_task (
      (AcuityTask){ &acuity_stack_filter, &settings, inputs, 2 * count, { &sink, format } },
      backend, &(AcuityJob)ACUITY_JOB_INIT (2), NULL));
  return pixels;
}

/* A white mask changes nothing, but sends the layers through the formulas. Some layers have alpha,
 * one has a pixel that is not opaque, and one covers only a part. */
static void
check_codes (const AcuityBackend *backend, int colors, int count, gboolean with_alpha)
{
  static const char *const names[] = { "Y' u8", "Y'A u8", "R'G'B' u8", "R'G'B'A u8" };
  g_autofree guint8 *codes = g_malloc_n ((gsize)150 * 40 * 4, count + 1);
  g_autofree AcuitySurface *surfaces = g_new (AcuitySurface, count + 1);
  g_autofree AcuityLayer *inputs = g_new0 (AcuityLayer, (gsize)2 * count);

  for (gsize i = 0; i <= (gsize)count; i++)
    {
      const int channels = i == (gsize)count ? 1 : colors + (with_alpha && i % 3 != 1);
      guint8 *own = codes + i * 150 * 40 * 4;

      for (int at = 0; at < 150 * 40 * channels; at++)
        own[at] = i == (gsize)count || at % channels == colors ? 255 : g_random_int_range (0, 256);
      surfaces[i] = acuity_surface_for_memory (own, 150, 40, channels);
      if (i < (gsize)count)
        inputs[2 * i] = (AcuityLayer){ &surfaces[i], babl_format (names[channels - 1]) };
    }
  codes[(150 * 3 + 149) * surfaces->pixel_bytes + surfaces->pixel_bytes - 1] = 254;
  inputs[2].y = count > 3 ? -5 : 0;
  for (int mode = ACUITY_STACK_MEAN; mode <= ACUITY_STACK_MAXIMUM; mode++)
    {
      g_autofree guint8 *quick = stack_codes (backend, mode, inputs, count);
      g_autofree guint8 *plain = NULL;

      inputs[1] = (AcuityLayer){ &surfaces[count], babl_format ("Y u8") };
      plain = stack_codes (backend, mode, inputs, count);
      inputs[1].surface = NULL;
      g_assert_cmpmem (quick, 150 * 40 * 16, plain, 150 * 40 * 16);
    }
}

static void
test_codes_give_the_same_bytes (const AcuityBackend *backend)
{
  if (backend->is_gpu)
    g_test_skip ("only the processor has this path");
  for (int kind = 0; kind < 4 && !backend->is_gpu; kind++)
    for (const int *count = (const int[]){ 2, 7, 30, 255, 0 }; *count; count++)
      check_codes (backend, kind % 2 ? 3 : 1, *count, kind / 2);
}

static void
test_limits (void)
{
  g_assert_false (acuity_stack_check (ACUITY_STACK_MEAN, 1, 10, 10, NULL));
  g_assert_false (acuity_stack_check (ACUITY_STACK_MEAN, 1001, 10, 10, NULL));
  g_assert_true (acuity_stack_check (ACUITY_STACK_MEAN, 1000, 500000, 500000, NULL));
  g_assert_true (acuity_stack_check (ACUITY_STACK_FOCUS, 2, 40000, 24999, NULL));
  g_assert_false (acuity_stack_check (ACUITY_STACK_FOCUS, 2, 500000, 500000, NULL));
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("statistics", test_statistics);
  tests_add_for_backends ("hard-medians", test_hard_medians);
  tests_add_for_backends ("tile-sizes", test_tile_sizes);
  tests_add_for_backends ("edges-do-not-show", test_edges_do_not_show);
  tests_add_for_backends ("copies-blend-to-themselves", test_copies_blend_to_themselves);
  tests_add_for_backends ("nan-is-transparent", test_nan_is_transparent);
  tests_add_for_backends ("memory-cap", test_memory_cap);
  tests_add_for_backends ("codes-give-the-same-bytes", test_codes_give_the_same_bytes);
  g_test_add_func ("/readings", test_readings);
  g_test_add_func ("/fallback", test_fallback);
  g_test_add_func ("/limits", test_limits);
  return g_test_run ();
}
