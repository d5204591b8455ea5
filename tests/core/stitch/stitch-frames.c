/* stitch-frames DEVICE PROJECTION THREADS RESULT [PIXELS WIDTH HEIGHT]...
 *
 * For the benchmark: stitches files of raw 8-bit RGB into RESULT, as raw RGBA; or for "-" into
 * nothing. The first line has the width, height, projection, scale, centre, whether the scene is
 * flat, its residual, the seconds to lay it out and to paint it, and the most megabytes that the
 * core held. A line for each frame has its fate, its matrix and its distortion. */
#include "core/filters/stitch/stitch.h"
#include "core/run.h"

#define FIRST_FILE 5

static gsize most_bytes;

static void
watch_memory (double fraction, gpointer unused)
{
  most_bytes = MAX (most_bytes, acuity_memory_used (ACUITY_POOL_HOST));
}

static void
discard (AcuityRect rect, AcuityPixels pixels, gpointer unused)
{
}

static int
number (const char *text)
{
  return (int)g_ascii_strtoll (text, NULL, 10);
}

static void
choose (AcuityStitchSettings *settings, const char *name, const char *nick)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_set_string (g_value_init (&value, G_TYPE_STRING), nick);
  acuity_param_set (acuity_params_find (acuity_stitch_params, name), settings, &value);
}

/* Returns the seconds. */
static double
run (AcuityTask *task, int threads)
{
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (threads);
  g_autoptr (GError) error = NULL;
  const gint64 start = g_get_monotonic_time ();

  job.progress = watch_memory;
  if (!acuity_run (task, &job, &error) || job.notice)
    {
      g_printerr ("%s\n", error ? error->message : job.notice);
      exit (1);
    }
  return (double)(g_get_monotonic_time () - start) / G_USEC_PER_SEC;
}

static void
print_frame (const AcuityPlacement *placement)
{
  g_print ("%d", placement->fate);
  for (int i = 0; i < 9; i++)
    g_print (" %.17g", placement->camera.forth.m[i / 3][i % 3]);
  g_print (" %.17g %.17g\n", placement->camera.distortion[0], placement->camera.distortion[1]);
}

int
main (int argc, char **argv)
{
  const int count = (argc - FIRST_FILE) / 3;
  g_autofree AcuitySurface *sources = g_new0 (AcuitySurface, MAX (count, 1));
  g_autofree AcuityLayer *frames = g_new0 (AcuityLayer, MAX (count, 1));
  AcuityStitchSettings settings = { { 0 } };
  g_auto (AcuityTask) task = { &acuity_stitch_filter, &settings, frames, count };
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *pixels = NULL;
  const AcuityPanorama *panorama;
  const AcuityChart *chart;
  AcuitySurface sink;
  double seconds[2];

  g_assert_cmpint (count, >=, 2);
  babl_init ();
  choose (&settings, "device", argv[1]);
  choose (&settings, "projection", argv[2]);
  for (int i = 0; i < count; i++)
    {
      char **words = &argv[FIRST_FILE + 3 * i];
      char *own = NULL;
      gsize bytes = 0;

      g_assert_true (g_file_get_contents (words[0], &own, &bytes, NULL));
      g_ptr_array_add (files, own);
      sources[i] = acuity_surface_for_memory (own, number (words[1]), number (words[2]), 3);
      g_assert_true (bytes == sources[i].memory.stride * sources[i].height);
      frames[i] = (AcuityLayer){ &sources[i], babl_format ("R'G'B' u8") };
    }
  seconds[0] = run (&task, number (argv[3]));
  panorama = acuity_panorama_of (task.reports);
  chart = &panorama->chart;
  sink = (AcuitySurface){ chart->width, chart->height, 4, .write = discard, .any_thread = TRUE };
  if (!g_str_equal (argv[4], "-"))
    {
      pixels = g_malloc_n (sink.height, (gsize)sink.width * 4);
      sink = acuity_surface_for_memory (pixels, sink.width, sink.height, 4);
    }
  task.sink = (AcuityLayer){ &sink, babl_format ("R'G'B'A u8") };
  seconds[1] = run (&task, number (argv[3]));

  g_print ("%d %d %d %.17g %.17g %.17g %d %g %.3f %.3f %.0f\n", chart->width, chart->height,
           chart->projection, chart->scale, chart->centre.x, chart->centre.y, panorama->is_flat,
           panorama->residual, seconds[0], seconds[1], (double)most_bytes / 1e6);
  for (int i = 0; i < count; i++)
    print_frame (&acuity_placements_of (task.reports)[i]);
  return pixels
         && !g_file_set_contents_full (argv[4], pixels, sink.height * sink.memory.stride,
                                       G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}
