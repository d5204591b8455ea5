/* filter-pixels FILTER WIDTH HEIGHT FORMAT RUNS [NAME VALUE]...
 * Filters pixels in one of babl's formats from the standard input to the standard output, with
 * these arguments of the procedure. The standard error gets each run's seconds, from host memory to
 * host memory. */
#include "core/run.h"

#include <stdio.h>

static int
number (const char *text)
{
  return (int)g_ascii_strtoll (text, NULL, 10);
}

static void
set (gpointer settings, const AcuityParam *param, const char *text)
{
  g_auto (GValue) value = G_VALUE_INIT;

  if (param->type == ACUITY_PARAM_DOUBLE)
    g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), g_ascii_strtod (text, NULL));
  else if (param->type == ACUITY_PARAM_INT)
    g_value_set_int (g_value_init (&value, G_TYPE_INT), number (text));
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
  return TRUE;
}

int
main (int argc, char **argv)
{
  if (argc < 6 || argc % 2 == 1)
    g_error ("Usage: filter-pixels FILTER WIDTH HEIGHT FORMAT RUNS [NAME VALUE]...");
  babl_init ();

  const AcuityFilter *filter = acuity_filter_find (argv[1]);
  const AcuityRect area = { 0, 0, number (argv[2]), number (argv[3]) };
  const Babl *format = babl_format (argv[4]);
  const int pixel_bytes = babl_format_get_bytes_per_pixel (format);
  const gsize bytes = (gsize)area.width * area.height * pixel_bytes;
  g_autofree guint8 *given = g_malloc (bytes);
  g_autofree guint8 *result = g_malloc0 (bytes);
  AcuitySurface source = acuity_surface_for_memory (given, area.width, area.height, pixel_bytes);
  AcuitySurface sink = acuity_surface_for_memory (result, area.width, area.height, pixel_bytes);
  gpointer settings = acuity_settings_new (filter, NULL);
  g_auto (AcuityTask) task
      = { filter, settings, &(AcuityLayer){ &source, format }, 1, { &sink, format }, area };
  g_autoptr (GError) error = NULL;

  for (int i = 6; i < argc; i += 2)
    set (settings, acuity_params_find (filter->params, argv[i]), argv[i + 1]);
  if (fread (given, 1, bytes, stdin) != bytes)
    g_error ("There are too few pixels");
  if (!run (&task, number (argv[5]), &error))
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }
  acuity_settings_free (task.filter, settings);
  return fwrite (result, 1, bytes, stdout) != bytes;
}
