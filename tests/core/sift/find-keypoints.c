/* find-keypoints PIXELS WIDTH HEIGHT CHANNELS [NAME=VALUE...]
 *
 * For the benchmark and the comparison with OpenCV: finds the points of a file of raw 8-bit pixels,
 * from memory to memory, and prints their count, the median time in milliseconds and the peak
 * memory in MiB, of the host and of the card. NAME is a setting of the detector, `threads`, `runs`,
 * or `out` for a file that gets five floats for each point and then the descriptors. */
#include "core/backend.h"
#include "core/device.h"
#include "core/filters/keypoints/settings.h"
#include "core/lib/sift/sift.h"
#include "tests/core/sift/meter.h"

#include <stdio.h>

typedef struct
{
  AcuityKeypointSettings settings;
  int threads, runs;
  const char *out;
} Options;

static void
read_option (Options *options, const char *word)
{
  const char *text = strchr (word, '=') + 1;
  g_autofree char *name = g_strndup (word, text - word - 1);
  g_auto (GValue) value = G_VALUE_INIT;
  const AcuityParam *param;

  if (g_str_equal (name, "threads"))
    options->threads = (int)g_ascii_strtoll (text, NULL, 10);
  else if (g_str_equal (name, "runs"))
    options->runs = (int)g_ascii_strtoll (text, NULL, 10);
  else if (g_str_equal (name, "out"))
    options->out = text;
  else if ((param = acuity_params_find (acuity_keypoint_params, name))->type == ACUITY_PARAM_CHOICE)
    {
      g_value_set_string (g_value_init (&value, G_TYPE_STRING), text);
      acuity_param_set (param, &options->settings, &value);
    }
  else if (param->type == ACUITY_PARAM_DOUBLE)
    G_STRUCT_MEMBER (double, &options->settings, param->offset) = g_ascii_strtod (text, NULL);
  else
    G_STRUCT_MEMBER (int, &options->settings, param->offset)
        = (int)g_ascii_strtoll (text, NULL, 10);
}

static void
save (const AcuityKeypoints *keypoints, const char *path)
{
  FILE *file = fopen (path, "wb");

  g_assert_nonnull (file);
  fwrite (keypoints->points, sizeof *keypoints->points, keypoints->count, file);
  if (keypoints->descriptors)
    fwrite (keypoints->descriptors, acuity_descriptor_size (keypoints->kind), keypoints->count,
            file);
  fclose (file);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* getrusage() would count the process that started this one. */
static int
peak_host_mebibytes (void)
{
  g_autofree char *status = NULL;
  const char *line = g_file_get_contents ("/proc/self/status", &status, NULL, NULL)
                         ? strstr (status, "VmHWM:")
                         : NULL;

  return line ? (int)(g_ascii_strtoll (line + strlen ("VmHWM:"), NULL, 10) >> 10) : 0;
}

static void
run (const AcuitySiftTarget *target, const Options *options)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (double));
  const AcuityBackend *backend = options->settings.device == ACUITY_DEVICE_CUDA
                                     ? meter_wrap (acuity_cuda_backend ())
                                     : acuity_cpu_backend ();
  int count = 0;

  for (int i = 0; i < options->runs; i++)
    {
      g_auto (AcuityJob) job = ACUITY_JOB_INIT (options->threads);
      g_autoptr (GError) error = NULL;
      gint64 start = g_get_monotonic_time ();
      g_autoptr (AcuityKeypoints) keypoints
          = acuity_sift_find (backend, target, &options->settings.sift, &job, &error);
      double ms = (double)(g_get_monotonic_time () - start) / 1000;

      if (error)
        {
          g_printerr ("%s\n", error->message);
          exit (1);
        }
      count = keypoints->count;
      if (i > 0 || options->runs == 1)
        g_array_append_val (times, ms);
      if (i == 0 && options->out)
        save (keypoints, options->out);
    }
  g_array_sort (times, compare_times);

  g_print ("%d %.3f %d %d\n", count, g_array_index (times, double, times->len / 2),
           peak_host_mebibytes (), (int)(meter_peak () >> 20));
}

int
main (int argc, char **argv)
{
  static const char *const formats[] = { "Y' u8", "Y'A u8", "R'G'B' u8", "R'G'B'A u8" };
  Options options = { .threads = (int)g_get_num_processors (), .runs = 1 };
  g_autofree char *pixels = NULL;
  AcuitySurface source;
  gsize bytes = 0;
  int size[3];

  g_assert_true (argc >= 5 && g_file_get_contents (argv[1], &pixels, &bytes, NULL));
  for (int i = 0; i < 3; i++)
    size[i] = (int)g_ascii_strtoll (argv[2 + i], NULL, 10);
  g_assert_true (size[2] >= 1 && size[2] <= 4 && bytes == (gsize)size[0] * size[1] * size[2]);
  acuity_params_init (acuity_keypoint_params, &options.settings);
  for (int i = 5; i < argc; i++)
    read_option (&options, argv[i]);

  babl_init ();
  source = acuity_surface_for_memory (pixels, size[0], size[1], size[2]);
  run (&(AcuitySiftTarget){ &source, babl_format (formats[size[2] - 1]), source.held }, &options);
  return 0;
}
