/* align-frames DEVICE MODEL THREADS RUNS CHANNELS [PIXELS WIDTH HEIGHT]...
 *
 * For the benchmark: aligns files of raw 8-bit pixels with the first, from memory to memory. Prints
 * a line for each further frame: the verdict, partner, inliers, residual, whether it was refined,
 * and the matrix. With more than one run, the last line has the least milliseconds to align all
 * frames, and to resample those that moved. */
#include "core/filters/align/align.h"
#include "core/filters/align/resample.h"
#include "core/run.h"

#define FIRST_FILE 6

typedef struct
{
  AcuityAlignSettings settings;
  int threads, count;
  AcuityLayer *frames;
  AcuitySurface sink;
  double align_ms, resample_ms;
} Bench;

static int
number (const char *text)
{
  return (int)g_ascii_strtoll (text, NULL, 10);
}

static void
choose (Bench *bench, const char *name, const char *nick)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_set_string (g_value_init (&value, G_TYPE_STRING), nick);
  acuity_param_set (acuity_params_find (acuity_align_params, name), &bench->settings, &value);
}

static void
print (const AcuityAlignment *alignment)
{
  g_print ("%d %d %d %g %d", alignment->verdict, alignment->partner, alignment->inliers,
           alignment->residual, alignment->is_refined);
  for (int i = 0; i < 9; i++)
    g_print (" %.17g", alignment->matrix.m[i / 3][i % 3]);
  g_print ("\n");
}

static void
run (Bench *bench, gboolean is_first)
{
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (bench->threads);
  g_autoptr (GError) error = NULL;
  gint64 start = g_get_monotonic_time ();
  g_auto (AcuityTask) task
      = { &acuity_align_filter, &bench->settings, bench->frames, bench->count };
  const AcuityAlignment *alignments
      = acuity_run (&task, &job, &error) ? acuity_alignments_of (task.reports) : NULL;
  gint64 aligned = g_get_monotonic_time ();

  for (int i = 1; alignments && i < bench->count && !error; i++)
    if (is_first)
      print (&alignments[i]);
    else
      acuity_run (
          &(AcuityTask){ &acuity_resample_filter,
                         &(AcuityResampleSettings){ alignments[i].matrix, bench->settings.device },
                         &bench->frames[i],
                         1,
                         { &bench->sink, bench->frames[i].format },
                         bench->sink.held },
          &job, &error);
  if (error || job.notice)
    {
      g_printerr ("%s\n", error ? error->message : job.notice);
      exit (1);
    }
  if (is_first)
    return;
  bench->align_ms = fmin (bench->align_ms, (double)(aligned - start) / 1000);
  bench->resample_ms
      = fmin (bench->resample_ms, (double)(g_get_monotonic_time () - aligned) / 1000);
}

int
main (int argc, char **argv)
{
  static const char *const formats[] = { "Y' u8", "Y'A u8", "R'G'B' u8", "R'G'B'A u8" };
  int count = (argc - FIRST_FILE) / 3;
  g_autofree AcuitySurface *sources = g_new0 (AcuitySurface, MAX (count, 1));
  g_autofree AcuityLayer *frames = g_new0 (AcuityLayer, MAX (count, 1));
  Bench bench = { .count = count, .frames = frames, .align_ms = INFINITY, .resample_ms = INFINITY };
  int channels = count >= 2 ? number (argv[5]) : 0;

  g_assert_true (channels >= 1 && channels <= 4);
  babl_init ();
  choose (&bench, "device", argv[1]);
  choose (&bench, "model", argv[2]);
  bench.threads = number (argv[3]);
  for (int i = 0; i < count; i++)
    {
      char **words = &argv[FIRST_FILE + 3 * i];
      char *pixels = NULL;
      gsize bytes = 0;

      g_assert_true (g_file_get_contents (words[0], &pixels, &bytes, NULL));
      sources[i]
          = acuity_surface_for_memory (pixels, number (words[1]), number (words[2]), channels);
      g_assert_true (bytes == sources[i].memory.stride * sources[i].height);
      frames[i] = (AcuityLayer){ &sources[i], babl_format (formats[channels - 1]) };
    }
  bench.sink = sources[0];
  bench.sink.memory.data = g_malloc_n (bench.sink.height, bench.sink.memory.stride);

  for (int i = 0; i < number (argv[4]); i++)
    run (&bench, i == 0);
  if (number (argv[4]) > 1)
    g_print ("%.3f %.3f\n", bench.align_ms, bench.resample_ms);
  return 0;
}
