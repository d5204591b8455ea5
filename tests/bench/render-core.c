/* The render denoiser without GIMP, for the scripts beside it. Pixels are raw floats.
 *
 *   render-core read FILE.exr      prints a line for each pass (width, height, channels, name), an
 *                                  empty line, and the passes
 *   render-core DEVICE THREADS METHOD RADIUS RUNS WIDTH HEIGHT CHANNELS...
 *                                  reads the colour and the five guides, of which those with 0
 *                                  channels are missing; prints the median milliseconds of the runs
 *                                  after the first, on a line, and the result */
#include "core/backend.h"
#include "core/filters/render/denoise.h"
#include "core/lib/exr/exr.h"
#include "tests/core/support.h"

#include <stdio.h>

static void
write_picture (const Picture *picture)
{
  g_assert_cmpuint (fwrite (picture->values, sizeof (float), picture_count (picture), stdout), ==,
                    picture_count (picture));
}

static void
copy_rows (AcuityRect rect, AcuityPixels pixels, gpointer picture)
{
  for (int y = 0; y < rect.height; y++)
    memcpy (picture_at (picture, rect.x, rect.y + y), pixels.data + y * pixels.stride,
            pixels.stride);
}

static void
read_passes (const char *path)
{
  GError *error = NULL;
  g_autoptr (AcuityExr) exr = acuity_exr_open (path, &error);
  guint count = exr ? exr->passes->len : 0;
  AcuitySurface surfaces[ACUITY_EXR_MAX_PASSES];
  const AcuitySurface *sinks[ACUITY_EXR_MAX_PASSES];

  g_assert_no_error (error);
  for (guint i = 0; i < count; i++)
    {
      const AcuityExrPass *pass = &g_array_index (exr->passes, AcuityExrPass, i);
      Picture *picture = picture_new (exr->window.width, exr->window.height,
                                      3 + acuity_exr_pass_has_alpha (pass));

      printf ("%d %d %d %s\n", picture->width, picture->height, picture->channels, pass->name);
      surfaces[i] = (AcuitySurface){ .write = copy_rows, .data = picture };
      sinks[i] = &surfaces[i];
    }
  printf ("\n");
  acuity_exr_read (exr, sinks, &(AcuityJob)ACUITY_JOB_INIT (1), &error);
  g_assert_no_error (error);
  for (guint i = 0; i < count; i++)
    {
      write_picture (surfaces[i].data);
      picture_free (surfaces[i].data);
    }
}

static int
number (const char *text)
{
  return (int)g_ascii_strtoll (text, NULL, 10);
}

static int
compare (gconstpointer a, gconstpointer b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void
denoise (char **words)
{
  int runs = number (words[4]);
  g_autofree double *times = g_new (double, runs);
  g_autoptr (GPtrArray) pictures = g_ptr_array_new_with_free_func ((GDestroyNotify)picture_free);
  g_autoptr (Picture) result
      = picture_new (number (words[5]), number (words[6]), number (words[7]));
  AcuitySurface sink = picture_surface (result);
  AcuitySurface surfaces[1 + ACUITY_N_GUIDES];
  const AcuityBackend *backend
      = g_str_equal (words[0], "cpu") ? acuity_cpu_backend () : acuity_cuda_backend ();
  AcuityLayer inputs[1 + ACUITY_N_GUIDES] = { 0 };
  const AcuityChoice *methods = acuity_params_find (acuity_render_params, "method")->choices;
  AcuityRenderSettings settings;

  acuity_params_init (acuity_render_params, &settings);
  settings.radius = number (words[3]);
  settings.method = 0;
  while (!g_str_equal (methods[settings.method].nick, words[2]))
    settings.method++;
  for (int i = 0; i <= ACUITY_N_GUIDES; i++)
    {
      Picture *picture = picture_new (result->width, result->height, number (words[7 + i]));

      g_ptr_array_add (pictures, picture);
      surfaces[i] = picture_surface (picture);
      g_assert_cmpuint (fread (picture->values, sizeof (float), picture_count (picture), stdin), ==,
                        picture_count (picture));
      if (picture->channels > 0)
        inputs[i] = (AcuityLayer){ &surfaces[i], picture_format (picture) };
    }
  for (int run = 0; run < runs; run++)
    {
      g_auto (AcuityJob) job = ACUITY_JOB_INIT (number (words[1]));
      gint64 start = g_get_monotonic_time ();

      g_assert_true (run_task ((AcuityTask){ &acuity_render_filter,
                                             &settings,
                                             inputs,
                                             G_N_ELEMENTS (inputs),
                                             { &sink, picture_format (result) },
                                             sink.held },
                               backend, &job, NULL));
      times[run] = (double)(g_get_monotonic_time () - start) / 1000;
    }
  qsort (times + 1, runs - 1, sizeof *times, compare);
  printf ("%f\n", times[runs / 2]);
  write_picture (result);
}

int
main (int argc, char **argv)
{
  g_assert (argc == 3 || argc == 9 + ACUITY_N_GUIDES);
  babl_init ();
  if (argc == 3)
    read_passes (argv[2]);
  else
    denoise (argv + 1);
  return 0;
}
