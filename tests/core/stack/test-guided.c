/* The guided modes of Stack Layers on every back end, on series that give each of their steps work.
 * What the pictures are worth is tested in GIMP. */
#include "core/filters/stack/facts.h"
#include "tests/core/sift/meter.h"
#include "tests/core/stack/series.h"

#define WIDTH 171
#define HEIGHT 110

static float
scene_at (int x, int y, int color)
{
  return 0.4F + 0.2F * sinf (0.11F * (float)x + (float)color) * cosf (0.07F * (float)y);
}

/* With noise, other exposures, a thing that moves and a stuck pixel. Every second layer ends early.
 */
static Series
series_new_lively (int colors, int count)
{
  Series series = { WIDTH, HEIGHT, colors, count };

  for (int i = 0; i < count; i++)
    {
      Frame *frame = &series.frames[i];
      const float gain = 1 + 0.3F * (float)(i % 4);
      const int width = WIDTH - 21 * (i % 2);

      frame->pixels = picture_new_random (width, HEIGHT, colors, -0.005, 0.005);
      for (int c = 0; c < colors; c++)
        {
          for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < width; x++)
              picture_at (frame->pixels, x, y)[c] += MIN (gain * scene_at (x, y, c), 1);
          picture_fill_channel (frame->pixels, c, (AcuityRect){ 10 + 45 * (i % 3), 60, 40, 40 },
                                0.05F);
          picture_at (frame->pixels, 50 + 3 * i, 20)[c] = 0;
        }
    }
  return series;
}

static void
check_tiles (const Series *series, AcuityStackSettings settings, const AcuityBackend *backend)
{
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (3);
  g_autoptr (Picture) whole = series_stack (series, settings, backend, NULL);
  g_autoptr (Picture) plain = series_stack (series, settings, acuity_cpu_backends ()[0], NULL);
  g_autoptr (Picture) cut = NULL;

  job.tile_width = 112;
  job.tile_height = 96;
  job.host_cap = job.card_cap = (gsize)40 << 20;
  cut = series_stack (series, settings, meter_wrap (backend), &job);
  g_assert_null (job.notice);
  assert_pictures_match (cut, whole, 0, 0);
  assert_pictures_match (whole, plain, 2e-4, 0);
  if (backend->is_gpu)
    g_assert_cmpuint (meter_peak (), <=, job.card_cap);
}

static void
test_tiles (const AcuityBackend *backend)
{
  g_auto (Series) series = series_new_lively (3, 4);
  g_auto (Series) many = series_new_lively (1, 8);
  AcuityStackSettings settings = settings_for (ACUITY_STACK_FOCUS);

  for (int mode = ACUITY_STACK_FOCUS; mode <= ACUITY_STACK_HDR; mode++)
    check_tiles (&series, settings_for (mode), backend);
  check_tiles (&many, settings_for (ACUITY_STACK_EXPOSURE), backend);
  settings.result = ACUITY_STACK_DEPTH_MAP;
  check_tiles (&series, settings, backend);
  settings.result = ACUITY_STACK_LAYERS;
  settings.own_layer = 2;
  check_tiles (&series, settings, backend);
  settings.is_mask = TRUE;
  check_tiles (&series, settings, backend);
}

/* As the preview asks for it. */
static void
test_a_part_is_as_the_whole (void)
{
  const AcuityRect part = { 64, 56, 50, 41 };
  g_auto (Series) series = series_new_lively (3, 4);

  for (int mode = ACUITY_STACK_BURST; mode <= ACUITY_STACK_HDR; mode++)
    {
      AcuityStackSettings settings = settings_for (mode);
      g_autoptr (Picture) whole = series_stack (&series, settings, acuity_cpu_backend (), NULL);
      g_autoptr (Picture) piece = NULL;
      Series window = series;

      window.width = part.width;
      window.height = part.height;
      for (Frame *frame = window.frames; frame < window.frames + window.count; frame++)
        *frame = (Frame){ frame->pixels, NULL, -part.x, -part.y };
      settings.whole = (AcuityRect){ -part.x, -part.y, WIDTH, HEIGHT };
      piece = series_stack (&window, settings, acuity_cpu_backend (), NULL);
      for (int y = 0; y < part.height; y++)
        g_assert_cmpmem (picture_at (piece, 0, y), 16 * part.width,
                         picture_at (whole, part.x, part.y + y), 16 * part.width);
    }
}

/* Any sizes, layers that share nothing or are empty, and values at the ends of the range. */
static void
test_odd_series (const AcuityBackend *backend)
{
  static const int sizes[][2] = { { 1, 1 }, { 2, 70 }, { 45, 33 }, { 90, 7 } };
  static const float odd[] = { 0, -5, 3e38F, 40, NAN, 1 };

  for (int i = 0; i < 2 * (int)G_N_ELEMENTS (odd); i++)
    {
      g_auto (Series) series
          = series_new_ragged (sizes[i % 4][0], sizes[i % 4][1], i % 3 ? 3 : 1, 2 + i % 3);
      const Frame *first = series.frames;
      g_autoptr (Picture) mean = NULL;

      for (int c = 0; c < series.colors; c++)
        picture_fill_channel (first->pixels, c, (AcuityRect){ 0, 0, i % 2 ? 999 : 9, 999 },
                              odd[i / 2]);
      mean = series_stack (&series, settings_for (ACUITY_STACK_MEAN), backend, NULL);
      for (int mode = ACUITY_STACK_FOCUS; mode <= ACUITY_STACK_HDR; mode++)
        {
          g_autoptr (Picture) result = series_stack (&series, settings_for (mode), backend, NULL);

          for (gsize k = 0; k < picture_count (result); k++)
            if (k % result->channels == (gsize)series.colors)
              g_assert_cmpfloat (result->values[k], ==, mean->values[k]);
            else
              g_assert_true (isfinite (result->values[k]));
        }
    }
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  tests_add_for_backends ("tiles", test_tiles);
  tests_add_for_backends ("odd-series", test_odd_series);
  g_test_add_func ("/a-part-is-as-the-whole", test_a_part_is_as_the_whole);
  return g_test_run ();
}
