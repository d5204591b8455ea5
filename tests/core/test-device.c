/* What `auto` chooses, for made-up cards and the filters' own costs. */
#include "core/filters/convolve/convolve.h"
#include "core/filters/photo/denoise.h"
#include "core/filters/stack/stack.h"
#include "tests/core/support.h"

/* A GTX 1060 has 4.4 TFLOP/s, and an H100 67. */
static const AcuitySpeed gtx_1060 = { 4.4 / 67, 12e9 };
static const AcuitySpeed h100 = { 1, 50e9 };

static void
read_noise (AcuityRect rect, AcuityPixels pixels, gpointer unused)
{
  for (int y = 0; y < rect.height; y++)
    for (int x = 0; x < 3 * rect.width; x++)
      pixels.data[y * pixels.stride + x] = g_random_int_range (100, 140);
}

/* For 24 megapixels. */
static AcuityCost
cost_of (const AcuityFilter *filter, gconstpointer settings, int count)
{
  const AcuitySurface surface = { 6000, 4000, 3, read_noise };
  const AcuityLayer layer = { &surface, babl_format ("R'G'B' u8") };
  AcuityLayer inputs[60] = { 0 };
  g_auto (AcuityTask) task
      = { filter, settings, inputs, count, layer, acuity_surface_rect (&surface, 0, 0) };
  AcuityJob job = ACUITY_JOB_INIT (1);
  g_autoptr (AcuityWork) work = NULL;

  for (int i = 0; i < count; i += 2)
    inputs[i] = layer;
  job.backend = acuity_cpu_backend ();
  work = acuity_work_new (&task, &job, NULL);
  return work->cost;
}

static void
test_a_small_card_beside_many_cores (void)
{
  AcuityPhotoSettings *photo = acuity_settings_new (&acuity_photo_filter, NULL);
  AcuityConvolveSettings *blur = acuity_settings_new (&acuity_convolve_filter, NULL);
  AcuityStackSettings *mean = acuity_settings_new (&acuity_stack_filter, NULL);
  AcuityCost denoising = cost_of (&acuity_photo_filter, photo, 1);

  mean->mode = ACUITY_STACK_MEAN;
  g_assert_cmpfloat (acuity_card_saving (denoising, 32, gtx_1060), <, 0);
  g_assert_cmpfloat (acuity_card_saving (denoising, 4, gtx_1060), >, 5);
  g_assert_cmpfloat (acuity_card_saving (denoising, 32, h100), >, 1);
  g_assert_cmpfloat (acuity_card_saving (cost_of (&acuity_convolve_filter, blur, 1), 32, gtx_1060),
                     <, 0);
  g_assert_cmpfloat (acuity_card_saving (cost_of (&acuity_stack_filter, mean, 60), 16, h100), <, 0);
  acuity_settings_free (&acuity_photo_filter, photo);
  acuity_settings_free (&acuity_convolve_filter, blur);
  acuity_settings_free (&acuity_stack_filter, mean);
}

/* ---- Starting ---- */

static int state;

static AcuityBackendState
get_state (void)
{
  return g_atomic_int_get (&state);
}

static void
start (AcuityLane *lane)
{
  g_atomic_int_set (&state, ACUITY_BACKEND_READY);
}

static AcuitySpeed
measure (AcuityLane *lane)
{
  return h100;
}

/* How many such jobs go to the processor before one gets the card. */
static int
jobs_before_the_card (double core_seconds, gboolean more_follow)
{
  static AcuityBackend card;
  AcuityJob job = ACUITY_JOB_INIT (1);
  int count = 0;

  acuity_memory_give_back ();
  state = ACUITY_BACKEND_COLD;
  card = *acuity_cpu_backend ();
  card.get_state = get_state;
  card.open_lane = start;
  card.measure = measure;
  job.more_follow = more_follow;
  for (; count < 100; count++, acuity_device_settle ())
    if (acuity_device_choose (ACUITY_DEVICE_AUTO, &card, (AcuityCost){ core_seconds }, &job)
        == &card)
      break;
  return count;
}

static void
test_the_start_is_counted (void)
{
  g_assert_cmpint (jobs_before_the_card (5, FALSE), ==, 0);
  g_assert_cmpint (jobs_before_the_card (0.2, TRUE), <=, 1);
  g_assert_cmpint (jobs_before_the_card (0.11, FALSE), >=, 5);
  g_assert_cmpint (jobs_before_the_card (0.11, FALSE), <=, 6);
  g_assert_cmpint (jobs_before_the_card (1e-5, TRUE), ==, 100);
  g_assert_cmpint (state, ==, ACUITY_BACKEND_COLD);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  g_test_add_func ("/small-card-many-cores", test_a_small_card_beside_many_cores);
  g_test_add_func ("/start", test_the_start_is_counted);
  return g_test_run ();
}
