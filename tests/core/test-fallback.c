/* CUDA failures, injected by the emulator. The driver's state lasts for a process, so each case has
 * its own. */
#include "core/cpu/cpu.h"
#include "core/device.h"
#include "core/error.h"
#include "cuda/cuda.h"
#include "tests/core/reference.h"

typedef struct
{
  const char *name, *fault;
  gboolean absent; /* From the start. Otherwise it fails in the run. */
  gboolean recovers;
} Case;

static const Case cases[] = {
  { "no-device", "cuInit:1:100", .absent = TRUE },
  { "no-code-for-the-card", "cuModuleLoadData:2:209", .absent = TRUE },
  { "card-full-at-start", "cuDevicePrimaryCtxRetain:1:2", .recovers = TRUE },
  { "no-pinned-memory", "cuMemAllocHost_v2:1:2", .recovers = TRUE },
  { "out-of-memory-at-once", "cuMemAlloc_v2:1:2", .recovers = TRUE },
  { "out-of-memory-later", "cuMemAlloc_v2:5:2", .recovers = TRUE },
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
  g_assert_nonnull (strstr (job.notice, test->recovers ? "out of memory" : "emulated fault"));
  assert_pictures_match (actual, expected, 1e-5, 0.0);
  g_assert_true ((acuity_device_choose (ACUITY_DEVICE_AUTO, acuity_cuda_backend (), 100.0, 0.0)
                  == acuity_cuda_backend ())
                 == test->recovers);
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

static gboolean
open_lane (const AcuityBackend *backend, gpointer data, GError **error)
{
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);

  if (lane->error)
    g_propagate_error (error, g_error_copy (lane->error));
  return lane->error == NULL;
}

static void
test_auto_without_gpu (void)
{
  const AcuityBackend *gpu = acuity_cuda_backend ();
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (1);

  if (!in_own_process ())
    return;
  g_setenv ("EMULATOR_FAULT", "cuInit:1:100", TRUE);
  g_assert_true (acuity_device_choose (ACUITY_DEVICE_AUTO, gpu, 100.0, 0.0) == gpu);
  g_assert_true (acuity_device_run (ACUITY_DEVICE_AUTO, gpu, open_lane, NULL, &job, NULL));
  g_assert_true (job.used == acuity_cpu_backend ());
  g_assert_null (job.notice);
}

static void
test_auto_counts_the_start (void)
{
  const AcuityBackend *gpu = acuity_cuda_backend ();
  int small_jobs = 0;

  if (!in_own_process ())
    return;
  while (acuity_device_choose (ACUITY_DEVICE_AUTO, gpu, 0.11, 0.01) != gpu)
    g_assert_cmpint (++small_jobs, <, 30);
  g_assert_cmpint (small_jobs, >, 1);
  g_assert_true (open_lane (gpu, NULL, NULL));
  g_assert_true (acuity_device_choose (ACUITY_DEVICE_AUTO, gpu, 0.002, 0.001) == gpu);
  g_assert_false (acuity_device_choose (ACUITY_DEVICE_AUTO, gpu, 0.001, 0.002) == gpu);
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
  g_test_add_func ("/auto/counts-the-start", test_auto_counts_the_start);
  return g_test_run ();
}
