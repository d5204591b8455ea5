/* CUDA failures, injected by the emulator. The driver's state lasts for a process, so each case has
 * its own. */
#include "core/backend.h"
#include "core/device.h"
#include "core/error.h"
#include "tests/core/reference.h"

typedef struct
{
  const char *name, *fault;
  gboolean absent; /* From the start. Otherwise it fails in the run. */
} Case;

static const Case cases[] = {
  { "no-device", "cuInit:1:100", .absent = TRUE },
  { "no-code-for-the-card", "cuModuleLoadData:1:209", .absent = TRUE },
  { "card-full-at-start", "cuCtxCreate_v2:1:2" },
  { "no-pinned-memory", "cuMemAllocHost_v2:1:2" },
  { "out-of-memory-at-once", "cuMemAlloc_v2:1:2" },
  { "out-of-memory-later", "cuMemAlloc_v2:5:2" },
  { "kernels-do-not-load", "cuModuleLoadData:2:218" },
  { "launch-fails-in-mid-run", "cuLaunchKernel:14:719" },
  { "wait-fails-in-mid-run", "cuStreamSynchronize:4:700" },
  { "download-fails", "cuMemcpyDtoHAsync_v2:2:999" },
};

static void
check_case (const Case *test, AcuityMethodKind method)
{
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) kernel = kernel_new_random (7, 7, 0.0, FALSE);
  g_autoptr (Picture) picture = picture_new_random (3700, 9, 2, 0.2, 1);
  g_autoptr (Picture) expected = convolve_reference (picture, kernel, &settings);
  g_autoptr (Picture) actual = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (2);

  g_setenv ("EMULATOR_FAULT", test->fault, TRUE);
  settings.device = ACUITY_DEVICE_CUDA;
  actual = convolve_core (picture, kernel, &settings, NULL, method, &job, &error);
  if (test->absent)
    {
      g_assert_error (error, ACUITY_ERROR, ACUITY_ERROR_NO_GPU);
      g_assert_nonnull (strstr (error->message, "emulated fault"));
      return;
    }
  g_assert_no_error (error);
  g_assert_true (job.used == acuity_cpu_backend ());
  g_assert_nonnull (strstr (job.notice, g_str_has_suffix (test->fault, ":2") ? "out of memory"
                                                                             : "emulated fault"));
  assert_pictures_match (actual, expected, 1e-5, 0.0);
  /* All of the card was given back, and it may be tried again. */
  g_assert_cmpuint (acuity_memory_used (ACUITY_POOL_CARD), ==, 0);
  g_assert_cmpint (acuity_cuda_backend ()->get_state (), ==, ACUITY_BACKEND_COLD);
}

static gboolean
in_own_process (void)
{
  if (g_test_subprocess ())
    return TRUE;
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
  return FALSE;
}

static void
test_direct (gconstpointer test)
{
  if (in_own_process ())
    check_case (test, ACUITY_METHOD_DIRECT);
}

static void
test_fft (gconstpointer test)
{
  if (in_own_process ())
    check_case (test, ACUITY_METHOD_FFT);
}

static const AcuityBackend *
blur_on (AcuityDevice device, char **notice)
{
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (AcuityKernel) kernel = kernel_new_random (3, 3, 0.0, FALSE);
  g_autoptr (Picture) picture = picture_new_random (40, 9, 1, 0, 1);
  g_autoptr (Picture) expected = convolve_reference (picture, kernel, &settings);
  g_autoptr (Picture) actual = NULL;
  AcuityJob job = ACUITY_JOB_INIT (2);

  settings.device = device;
  job.gpu_is_optional = TRUE;
  actual = convolve_core (picture, kernel, &settings, NULL, ACUITY_METHOD_DIRECT, &job, NULL);
  assert_pictures_match (actual, expected, 1e-5, 0.0);
  g_free (*notice);
  *notice = job.notice;
  return job.used;
}

static void
test_a_new_context_after_a_fault (void)
{
  g_autofree char *notice = NULL;

  if (!in_own_process ())
    return;
  g_setenv ("EMULATOR_FAULT", "cuLaunchKernel:2:719:2", TRUE);
  g_assert_true (blur_on (ACUITY_DEVICE_CUDA, &notice) == acuity_cpu_backend ());
  g_assert_true (blur_on (ACUITY_DEVICE_CUDA, &notice) == acuity_cuda_backend ());
  g_assert_null (notice);

  /* An idle lane holds the context. */
  acuity_cuda_backend ()->stop ();
  g_assert_cmpint (acuity_cuda_backend ()->get_state (), ==, ACUITY_BACKEND_READY);
  acuity_memory_give_back ();
  acuity_cuda_backend ()->stop ();
  g_assert_cmpint (acuity_cuda_backend ()->get_state (), ==, ACUITY_BACKEND_COLD);
  g_assert_true (blur_on (ACUITY_DEVICE_CUDA, &notice) == acuity_cuda_backend ());
}

static void
test_a_card_that_keeps_failing_is_left_alone (void)
{
  g_autofree char *notice = NULL;

  if (!in_own_process ())
    return;
  g_setenv ("EMULATOR_FAULT", "cuLaunchKernel:1:719", TRUE);
  for (int i = 0; i < 4; i++)
    g_assert_true (blur_on (ACUITY_DEVICE_CUDA, &notice) == acuity_cpu_backend ());
  g_assert_nonnull (strstr (notice, "is not used since"));
  g_assert_cmpint (acuity_cuda_backend ()->get_state (), ==, ACUITY_BACKEND_ABSENT);
}

static const AcuityBackend *
choose_for_a_long_job (void)
{
  return acuity_device_choose (ACUITY_DEVICE_AUTO, acuity_cuda_backend (),
                               (AcuityCost){ 100, 0.5, 1e8 }, &(AcuityJob)ACUITY_JOB_INIT (2));
}

static void
test_auto_without_gpu (void)
{
  g_autofree char *notice = NULL;

  if (!in_own_process ())
    return;
  g_setenv ("EMULATOR_FAULT", "cuInit:1:100", TRUE);
  g_assert_true (choose_for_a_long_job () == acuity_cpu_backend ());
  g_assert_cmpint (acuity_cuda_backend ()->get_state (), ==, ACUITY_BACKEND_ABSENT);
  g_assert_true (blur_on (ACUITY_DEVICE_AUTO, &notice) == acuity_cpu_backend ());
  g_assert_null (notice);
}

/* The emulator is thousands of times slower than any card, and only a measurement can tell. */
static void
test_auto_measures_the_card (void)
{
  if (!in_own_process ())
    return;
  g_assert_true (choose_for_a_long_job () == acuity_cpu_backend ());
  g_assert_cmpint (acuity_cuda_backend ()->get_state (), ==, ACUITY_BACKEND_READY);
}

int
main (int argc, char **argv)
{
  tests_init (&argc, &argv);
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path
          = g_strdup_printf ("/%s/%s", i % 2 ? "fft" : "direct", cases[i / 2].name);

      g_test_add_data_func (path, &cases[i / 2], i % 2 ? test_fft : test_direct);
    }
  g_test_add_func ("/auto/without-gpu", test_auto_without_gpu);
  g_test_add_func ("/auto/measures-the-card", test_auto_measures_the_card);
  g_test_add_func ("/new-context", test_a_new_context_after_a_fault);
  g_test_add_func ("/keeps-failing", test_a_card_that_keeps_failing_is_left_alone);
  return g_test_run ();
}
