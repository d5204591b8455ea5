/* What every description in the registry promises, under its default settings. */
#include "core/error.h"
#include "tests/core/support.h"

#include <fenv.h>

enum
{
  WIDTH = 96,
  HEIGHT = 72,
  MOST_INPUTS = 8,
};

/* ---- Failures, which the linker puts in place of GLib's functions ---- */

static int allocations, failing_from = G_MAXINT, failing_to;
static gboolean has_no_threads;

gpointer __wrap_g_try_malloc (gsize bytes);
GThread *__wrap_g_thread_try_new (const char *name, GThreadFunc func, gpointer data,
                                  GError **error);

gpointer
__wrap_g_try_malloc (gsize bytes)
{
  int number = g_atomic_int_add (&allocations, 1);

  return number >= failing_from && number <= failing_to ? NULL : g_malloc (bytes);
}

GThread *
__wrap_g_thread_try_new (const char *name, GThreadFunc func, gpointer data, GError **error)
{
  return has_no_threads ? NULL : g_thread_new (name, func, data);
}

/* ---- One run ---- */

/* Blocks of random tones, moved by `shift`. */
static Picture *
scene_new (int shift)
{
  Picture *picture = picture_new (WIDTH, HEIGHT, 4);

  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      for (guint c = 0; c < 4; c++)
        {
          guint block = (guint)((x + shift) / 5 * 7919 + y / 5 * 104729) * 2654435761U;
          guint grain = (guint)(x * 31 + y * 977 + c) * 2246822519U;

          picture_at (picture, x, y)[c]
              = c == 3 ? 1 : (float)((block ^ block >> 13) % 200 + (grain >> 28)) / 255;
        }
  return picture;
}

/* The sink's pixels and all reports, or NULL. */
static GBytes *
run (const AcuityFilter *filter, const AcuityBackend *backend, AcuityJob job, gboolean any_thread,
     GError **error)
{
  g_autoptr (Picture) first = scene_new (0);
  g_autoptr (Picture) second = scene_new (2);
  g_autoptr (Picture) result = picture_new (WIDTH, HEIGHT, 4);
  AcuitySurface surfaces[]
      = { picture_surface (first), picture_surface (second), picture_surface (result) };
  const Babl *format = babl_format ("R'G'B'A float");
  AcuityLayer inputs[MOST_INPUTS] = { { &surfaces[0], format } };
  g_auto (AcuityTask) task = { filter,      acuity_settings_new (filter, NULL), inputs,
                               MOST_INPUTS, { &surfaces[2], format },           surfaces->held };
  g_autoptr (GByteArray) all = g_byte_array_new ();
  gboolean ok;

  surfaces[0].any_thread = any_thread;
  if (filter->product == ACUITY_MAKES_MOVES || filter->product == ACUITY_MAKES_ONE_LAYER)
    {
      task.n_inputs = filter->product == ACUITY_MAKES_MOVES ? 2 : 4;
      inputs[task.n_inputs / 2] = (AcuityLayer){ &surfaces[1], format };
    }
  job.backend = backend;
  ok = acuity_run (&task, &job, error);
  acuity_settings_free (filter, (gpointer)task.settings);
  g_assert_null (job.notice);

  g_byte_array_append (all, (gconstpointer)result->values, picture_count (result) * sizeof (float));
  /* An alignment has padding, and its matches say as much. */
  for (guint i = filter->product == ACUITY_MAKES_MOVES; task.reports && i < task.reports->len; i++)
    g_byte_array_append (all, g_bytes_get_data (task.reports->pdata[i], NULL),
                         g_bytes_get_size (task.reports->pdata[i]));
  return ok ? g_byte_array_free_to_bytes (g_steal_pointer (&all)) : NULL;
}

static GBytes *
run_plainly (const AcuityFilter *filter, GError **error)
{
  return run (filter, acuity_cpu_backend (), (AcuityJob)ACUITY_JOB_INIT (1), TRUE, error);
}

static void
assert_same (GBytes *expected, GBytes *taken)
{
  g_autoptr (GBytes) actual = taken;

  g_assert_nonnull (actual);
  g_assert_true (g_bytes_equal (actual, expected));
}

static void
assert_all_is_given_back (void)
{
  acuity_memory_give_back ();
  g_assert_cmpuint (acuity_memory_used (ACUITY_POOL_HOST), ==, 0);
  g_assert_cmpuint (acuity_memory_used (ACUITY_POOL_CARD), ==, 0);
}

/* ---- The promises ---- */

static void
test_description (gconstpointer data)
{
  const AcuityFilter *filter = data;

  g_assert_true (acuity_filter_find (filter->name) == filter);
  g_assert_true (filter->title && filter->label && filter->summary && filter->help);
  g_assert_true (!filter->plan != !filter->compute);
  g_assert_true (!filter->live_label || (filter->plan && filter->product == ACUITY_MAKES_PIXELS));
  g_assert_true (acuity_params_find (filter->params, "device")->choices == acuity_device_choices);
  for (const AcuityParam *param = filter->params; param->name; param++)
    {
      g_assert_true (acuity_params_find (filter->params, param->name) == param);
      g_assert_cmpuint (param->offset, <, filter->settings_size);
      g_assert_true (!param->for_choice
                     || acuity_params_find (filter->params, param->for_choice)->choices);
      g_assert_true (!param->implies || (param->for_values & (param->for_values - 1)) == 0);
    }
}

static void
test_same_bytes (const AcuityBackend *backend)
{
  for (const AcuityFilter *const *filter = acuity_filters; *filter; filter++)
    {
      g_autoptr (GBytes) expected
          = run (*filter, backend, (AcuityJob)ACUITY_JOB_INIT (1), TRUE, NULL);
      AcuityJob job = ACUITY_JOB_INIT (3);

      job.tile_width = 64;
      assert_same (expected, run (*filter, backend, job, FALSE, NULL));
      assert_all_is_given_back ();
    }
}

static void
test_rounding_mode (gconstpointer filter)
{
  g_autoptr (Picture) picture = scene_new (0);
  g_autoptr (Picture) expected = picture_new (WIDTH, HEIGHT, 4);
  g_autoptr (Picture) actual = picture_new (WIDTH, HEIGHT, 4);
  AcuitySurface source = picture_surface (picture);
  AcuityLayer inputs[MOST_INPUTS] = { { &source, picture_format (picture) } };
  gpointer settings = acuity_settings_new (filter, NULL);

  for (int turn = 0; turn < 2; turn++)
    {
      AcuitySurface sink = picture_surface (turn ? actual : expected);

      fesetround (turn ? FE_UPWARD : FE_TONEAREST);
      run_task (
          (AcuityTask){
              filter, settings, inputs, MOST_INPUTS, { &sink, inputs->format }, sink.held },
          acuity_cpu_backend (), &(AcuityJob)ACUITY_JOB_INIT (2), NULL);
    }
  g_assert_cmpint (fegetround (), ==, FE_UPWARD);
  fesetround (FE_TONEAREST);
  assert_pictures_match (actual, expected, 0, 0);
  acuity_settings_free (filter, settings);
}

static void
test_cancel (gconstpointer filter)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  AcuityJob job = ACUITY_JOB_INIT (2);

  g_cancellable_cancel (job.cancellable = cancellable);
  g_assert_null (run (filter, acuity_cpu_backend (), job, TRUE, &error));
  g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_CANCELLED);
  assert_all_is_given_back ();
}

/* Each allocation in turn is the first to fail: alone, which may cost nothing but time, or with all
 * later ones. */
static void
test_lack_of_memory (gconstpointer filter)
{
  g_autoptr (GBytes) expected = NULL;
  int count;

  acuity_memory_give_back ();
  allocations = 0;
  expected = run_plainly (filter, NULL);
  count = allocations;
  g_assert_cmpint (count, >, 2);
  for (int turn = 0; turn < 2 * count; turn++)
    {
      g_autoptr (GError) error = NULL;
      GBytes *actual;

      assert_all_is_given_back ();
      allocations = 0;
      failing_from = turn / 2;
      failing_to = turn % 2 ? G_MAXINT : failing_from;
      actual = run_plainly (filter, &error);
      failing_from = G_MAXINT;
      if (actual)
        assert_same (expected, actual);
      else
        g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_MEMORY);
      g_assert_true (actual || turn % 2 || ((const AcuityFilter *)filter)->finish);
    }
}

/* Before any other test has left a thread waiting. */
static void
test_without_threads (void)
{
  has_no_threads = TRUE;
  for (const AcuityFilter *const *filter = acuity_filters; *filter; filter++)
    {
      g_autoptr (GBytes) expected = run_plainly (*filter, NULL);

      assert_same (expected, run (*filter, acuity_cpu_backend (), (AcuityJob)ACUITY_JOB_INIT (4),
                                  FALSE, NULL));
    }
  has_no_threads = FALSE;
}

static void
add (const AcuityFilter *filter, const char *name, GTestDataFunc test)
{
  g_autofree char *path = g_strdup_printf ("/%s/%s", filter->name, name);

  g_test_add_data_func (path, filter, test);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/without-threads", test_without_threads);
  tests_add_for_backends ("same-bytes", test_same_bytes);
  for (const AcuityFilter *const *filter = acuity_filters; *filter; filter++)
    {
      add (*filter, "description", test_description);
      add (*filter, "cancel", test_cancel);
      add (*filter, "lack-of-memory", test_lack_of_memory);
      if ((*filter)->plan)
        add (*filter, "rounding-mode", test_rounding_mode);
    }
  return g_test_run ();
}
