/* denoise-pixels WIDTH HEIGHT FORMAT DEVICE METHOD QUALITY RUNS
 * Denoises pixels in one of babl's formats from the standard input to the standard output, with no
 * other settings. Each run's seconds, from host memory to host memory, go to the standard error. */
#include "core/backend.h"
#include "core/device.h"
#include "core/filters/photo/denoise.h"
#include "core/run.h"

#include <stdio.h>

static int
number (const char *text)
{
  return (int)g_ascii_strtoll (text, NULL, 10);
}

static gboolean
run (const AcuityPhotoSettings *settings, AcuityLayer source, const AcuitySurface *sink)
{
  g_auto (AcuityTask) task
      = { &acuity_photo_filter, settings, &source, 1, { sink, source.format }, sink->held };
  g_auto (AcuityJob) job = ACUITY_JOB_INIT ((int)g_get_num_processors ());
  g_autoptr (GError) error = NULL;
  gint64 start = g_get_monotonic_time ();

  if (!acuity_run (&task, &job, &error) || job.notice)
    {
      g_printerr ("%s\n", error ? error->message : job.notice);
      return FALSE;
    }
  g_printerr ("%.4f\n", 1e-6 * (double)(g_get_monotonic_time () - start));
  return TRUE;
}

int
main (int argc, char **argv)
{
  if (argc != 8)
    g_error ("Usage: denoise-pixels WIDTH HEIGHT FORMAT cpu|cuda learned|bm3d best|fast RUNS");
  babl_init ();

  const AcuityRect area = { 0, 0, number (argv[1]), number (argv[2]) };
  const Babl *format = babl_format (argv[3]);
  const int pixel_bytes = babl_format_get_bytes_per_pixel (format);
  const gsize bytes = (gsize)area.width * area.height * pixel_bytes;
  g_autofree guint8 *noisy = g_malloc (bytes);
  g_autofree guint8 *clean = g_malloc0 (bytes);
  AcuitySurface source = acuity_surface_for_memory (noisy, area.width, area.height, pixel_bytes);
  AcuitySurface sink = acuity_surface_for_memory (clean, area.width, area.height, pixel_bytes);
  AcuityPhotoSettings settings;

  acuity_params_init (acuity_photo_params, &settings);
  settings.device = g_str_equal (argv[4], "cuda") ? ACUITY_DEVICE_CUDA : ACUITY_DEVICE_CPU;
  settings.method = g_str_equal (argv[5], "bm3d") ? ACUITY_PHOTO_BM3D : ACUITY_PHOTO_LEARNED;
  settings.quality = g_str_equal (argv[6], "fast") ? ACUITY_PHOTO_FAST : ACUITY_PHOTO_BEST;
  if (fread (noisy, 1, bytes, stdin) != bytes)
    g_error ("There are too few pixels");
  for (int i = 0; i < number (argv[7]); i++)
    if (!run (&settings, (AcuityLayer){ &source, format }, &sink))
      return 1;
  return fwrite (clean, 1, bytes, stdout) != bytes;
}
