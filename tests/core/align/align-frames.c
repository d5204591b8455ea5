/* align-frames DEVICE MODEL LOCAL THREADS RUNS CHANNELS [PIXELS WIDTH HEIGHT]...
 *
 * For the benchmark: aligns files of raw 8-bit pixels with the first, from memory to memory. Prints
 * a line for each further frame: the verdict, partner, inliers, residual, whether it was refined,
 * the matrix, the local reach, the sharpness, the basis and whether there is ground. With one run,
 * PIXELS.moved gets the frame in the first one's place, and PIXELS.field two floats for each of
 * those pixels. With more, the last line has the least milliseconds to align all frames, and to
 * resample those that moved. */
#include "core/filters/align/align.h"
#include "core/filters/align/resample.h"
#include "core/run.h"

#define FIRST_FILE 7

typedef struct
{
  AcuityAlignSettings settings;
  int threads, count;
  char **files;
  AcuityLayer *frames;
  AcuitySurface sink;
  gboolean saves;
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
  g_print (" %g %g %d %d\n", alignment->local.reach, alignment->sharpness, alignment->basis,
           alignment->local.has_ground);
}

static void
save (const Bench *bench, int frame, const AcuityField *field)
{
  const AcuitySurface *sink = &bench->sink;
  const gsize count = (gsize)sink->width * sink->height;
  g_autofree char *moved = g_strconcat (bench->files[3L * frame], ".moved", NULL);
  g_autofree char *name = g_strconcat (bench->files[3L * frame], ".field", NULL);
  g_autofree AcuityOffset *offsets = g_new0 (AcuityOffset, count);

  for (int y = 0; field->nudges && y < sink->height; y++)
    acuity_field_row (field, 0, y, sink->width, offsets + (gsize)y * sink->width);
  g_assert_true (g_file_set_contents_full (moved, (char *)sink->memory.data,
                                           count * sink->pixel_bytes, G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
  g_assert_true (g_file_set_contents_full (name, (char *)offsets, count * sizeof *offsets,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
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
    {
      acuity_run (&(AcuityTask){ &acuity_resample_filter,
                                 &(AcuityResampleSettings){ alignments[i].matrix,
                                                            bench->settings.device, i },
                                 &bench->frames[i],
                                 1,
                                 { &bench->sink, bench->frames[i].format },
                                 bench->sink.held,
                                 task.facts },
                  &job, &error);
      if (is_first)
        print (&alignments[i]);
      if (bench->saves)
        save (bench, i, (const AcuityField *)g_bytes_get_data (task.facts, NULL) + i);
    }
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
  int channels = count >= 2 ? number (argv[6]) : 0;

  g_assert_true (channels >= 1 && channels <= 4);
  babl_init ();
  choose (&bench, "device", argv[1]);
  choose (&bench, "model", argv[2]);
  choose (&bench, "local", argv[3]);
  bench.threads = number (argv[4]);
  bench.files = &argv[FIRST_FILE];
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

  bench.saves = number (argv[5]) == 1;
  for (int i = 0; i < number (argv[5]); i++)
    run (&bench, i == 0);
  if (number (argv[5]) > 1)
    g_print ("%.3f %.3f\n", bench.align_ms, bench.resample_ms);
  return 0;
}
