/* deblur-pixels WIDTH HEIGHT FORMAT RUNS [NAME VALUE]...
 * Deblurs pixels in one of babl's formats from the standard input to the standard output, with
 * these arguments of the procedure. The standard error gets a line with each run's seconds from
 * host memory to host memory, one with the measured noise and the doubt, and then the kernel. With
 * no runs, it only measures. */
#include "core/filters/deblur/deblur.h"
#include "core/run.h"

#include <stdio.h>

static int
number (const char *text)
{
  return (int)g_ascii_strtoll (text, NULL, 10);
}

static void
set (gpointer settings, const char *name, const char *text)
{
  const AcuityParam *param = acuity_params_find (acuity_deblur_params, name);
  g_auto (GValue) value = G_VALUE_INIT;

  if (param->type == ACUITY_PARAM_DOUBLE)
    g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), g_ascii_strtod (text, NULL));
  else if (param->type == ACUITY_PARAM_INT)
    g_value_set_int (g_value_init (&value, G_TYPE_INT), number (text));
  else if (param->type == ACUITY_PARAM_FILE)
    g_value_take_object (g_value_init (&value, G_TYPE_FILE), g_file_new_for_path (text));
  else
    g_value_set_string (g_value_init (&value, G_TYPE_STRING), text);
  acuity_param_set (param, settings, &value);
}

static gboolean
run (AcuityTask *task, int runs, GError **error)
{
  g_auto (AcuityJob) job = ACUITY_JOB_INIT ((int)g_get_num_processors ());

  for (int i = 0; i < runs; i++)
    {
      const gint64 start = g_get_monotonic_time ();

      acuity_task_clear (task);
      if (!acuity_run (task, &job, error))
        return FALSE;
      if (job.notice)
        g_error ("%s", job.notice);
      g_printerr ("%.4f ", 1e-6 * (double)(g_get_monotonic_time () - start));
    }
  return runs > 0 || (task->facts = task->filter->measure (task, &job, error));
}

int
main (int argc, char **argv)
{
  if (argc < 5 || argc % 2 == 0)
    g_error ("Usage: deblur-pixels WIDTH HEIGHT FORMAT RUNS [NAME VALUE]...");
  babl_init ();

  const AcuityRect area = { 0, 0, number (argv[1]), number (argv[2]) };
  const Babl *format = babl_format (argv[3]);
  const int pixel_bytes = babl_format_get_bytes_per_pixel (format);
  const gsize bytes = (gsize)area.width * area.height * pixel_bytes;
  g_autofree guint8 *blurred = g_malloc (bytes);
  g_autofree guint8 *sharp = g_malloc0 (bytes);
  AcuitySurface source = acuity_surface_for_memory (blurred, area.width, area.height, pixel_bytes);
  AcuitySurface sink = acuity_surface_for_memory (sharp, area.width, area.height, pixel_bytes);
  gpointer settings = acuity_settings_new (&acuity_deblur_filter, NULL);
  g_auto (AcuityTask) task
      = { &acuity_deblur_filter, settings, &(AcuityLayer){ &source, format }, 1,
          { &sink, format },     area };
  g_autoptr (GError) error = NULL;
  g_autofree char *kernel = NULL;

  for (int i = 5; i < argc; i += 2)
    set (settings, argv[i], argv[i + 1]);
  if (fread (blurred, 1, bytes, stdin) != bytes)
    g_error ("There are too few pixels");
  if (!run (&task, number (argv[4]), &error))
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }
  kernel = acuity_kernel_to_text (acuity_deblur_kernel (task.facts));
  g_printerr ("\n%g %g\n%s", acuity_deblur_facts (task.facts)->noise.level,
              acuity_deblur_facts (task.facts)->doubt, kernel);
  acuity_settings_free (task.filter, settings);
  return fwrite (sharp, 1, bytes, stdout) != bytes;
}
