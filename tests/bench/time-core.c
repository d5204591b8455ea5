/* Times the core on 24 megapixels of four floats, for the scripts beside it.
 *
 *   time-core card SIZE...           the weighted sums alone, from and to the card's memory
 *   time-core cpu THREADS SIZE...    the whole filter, from and to host memory
 *   time-core cuda THREADS SIZE...   the same, on the card
 *
 * Prints a line for each size of a random, non-separable kernel: size, method, milliseconds.
 * BENCH_METHOD=direct, separable or fft overrides the choice by cost. */
#include "core/backend.h"
#include "core/filters/convolve/weights.h"
#include "tests/core/reference.h"

#include <sys/mman.h>

enum
{
  WIDTH = 6000,
  HEIGHT = 4000,
  CHANNELS = 4,
  RUNS = 7,
  CARD_REPEATS = 10, /* In each run, so that the wait at its end does not count. */
};

static const char *const method_names[] = { "cheapest", "direct", "separable", "fft" };

static AcuityMethodKind
wanted_method (void)
{
  AcuityMethodKind kind = ACUITY_METHOD_FFT;

  while (kind > 0 && g_strcmp0 (g_getenv ("BENCH_METHOD"), method_names[kind]) != 0)
    kind--;
  return kind;
}

static int
compare (gconstpointer a, gconstpointer b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The first run warms up. */
static double
median (double times[RUNS + 1])
{
  qsort (times + 1, RUNS, sizeof *times, compare);
  return times[1 + RUNS / 2];
}

static double
now (void)
{
  return (double)g_get_monotonic_time () / 1000.0;
}

/* NumPy asks for huge pages for the peers' arrays, so ours get them too. */
static Picture *
large_picture_new (int width, int height)
{
  const gsize page = 4096;
  Picture *picture = g_new (Picture, 1);
  gsize bytes = (gsize)width * height * CHANNELS * sizeof (float);
  guint32 state = 1;

  *picture = (Picture){ width, height, CHANNELS, g_malloc (bytes) };
  madvise ((guint8 *)picture->values - (guintptr)picture->values % page, bytes, MADV_HUGEPAGE);
  /* From 1/8 to 1, like a photo that is not HDR. GLib's generator would take seconds. */
  for (gsize i = 0; i < picture_count (picture); i++)
    {
      state = state * 1664525U + 1013904223U;
      picture->values[i] = 0.125F + 0.875F * 0x1p-24F * (float)(state >> 8);
    }
  return picture;
}

static double
time_on_card (AcuityLane *lane, const AcuityImage *largest, const AcuityKernel *kernel,
              AcuityMethod method)
{
  g_autoptr (AcuityPreparedKernel) prepared = acuity_prepared_kernel_new (kernel, TRUE, TRUE, NULL);
  g_autoptr (AcuityCorrelator) correlator
      = acuity_correlator_new (lane->backend, prepared->weights, method, ACUITY_PRECISION_BY_BLOCK);
  guint mark = acuity_lane_mark (lane);
  AcuityImage sums = acuity_lane_image (lane, WIDTH, HEIGHT, CHANNELS);
  AcuityImage input = *largest;
  double times[RUNS + 1];

  input.width = WIDTH + kernel->width - 1;
  input.height = HEIGHT + kernel->height - 1;
  for (int run = 0; run <= RUNS; run++)
    {
      double start = now ();

      for (int i = 0; i < CARD_REPEATS; i++)
        acuity_correlator_apply (correlator, lane, &input, 0, 0, &sums);
      lane->backend->wait (lane);
      times[run] = (now () - start) / CARD_REPEATS;
    }
  g_assert_no_error (lane->error);
  acuity_lane_rewind (lane, mark);
  return median (times);
}

static double
time_filter (const AcuityBackend *backend, int threads, const Picture *picture,
             const AcuityKernel *kernel)
{
  AcuityConvolveSettings settings = default_settings ();
  g_autoptr (Picture) result = large_picture_new (WIDTH, HEIGHT);
  AcuitySurface source
      = acuity_surface_for_memory (picture->values, WIDTH, HEIGHT, CHANNELS * sizeof (float));
  AcuitySurface sink
      = acuity_surface_for_memory (result->values, WIDTH, HEIGHT, CHANNELS * sizeof (float));
  double times[RUNS + 1];

  for (int run = 0; run <= RUNS; run++)
    {
      double start = now ();
      g_auto (AcuityJob) job = ACUITY_JOB_INIT (threads);

      g_assert_true (convolve_surface (kernel, settings, wanted_method (),
                                       (AcuityLayer){ &source, picture_format (picture) }, &sink,
                                       sink.held, backend, &job, NULL));
      times[run] = now () - start;
    }
  return median (times);
}

int
main (int argc, char **argv)
{
  const int margin = 254;
  gboolean on_card = argc > 1 && g_str_equal (argv[1], "card");
  const AcuityBackend *backend;
  g_autoptr (Picture) picture = NULL;
  g_autoptr (AcuityLane) lane = NULL;
  AcuityImage image = { 0 };

  g_assert (argc > 2);
  babl_init ();
  backend = g_str_equal (argv[1], "cpu") ? acuity_cpu_backend () : acuity_cuda_backend ();
  picture = large_picture_new (WIDTH + on_card * margin, HEIGHT + on_card * margin);
  if (on_card)
    {
      lane = acuity_lane_acquire (backend);
      g_assert_no_error (lane->error);
      image = picture_upload (lane, picture);
    }

  for (int i = on_card ? 2 : 3; i < argc; i++)
    {
      int size = (int)g_ascii_strtoll (argv[i], NULL, 10);
      gboolean separable = wanted_method () == ACUITY_METHOD_SEPARABLE;
      g_autoptr (AcuityKernel) kernel = kernel_new_random (size, size, 0.0, separable);
      AcuityMethod method
          = acuity_method_choose (acuity_convolve_stages (backend), wanted_method (), size, size,
                                  separable, (AcuityRect){ 0, 0, WIDTH, HEIGHT });

      g_assert (!on_card || size <= margin + 1);
      g_print ("%d %s %.4f\n", size, method_names[method.kind],
               on_card ? time_on_card (lane, &image, kernel, method)
                       : time_filter (backend, (int)g_ascii_strtoll (argv[2], NULL, 10), picture,
                                      kernel));
    }
  return 0;
}
