/* time-stack DEVICE LAYERS WIDTH HEIGHT [MODE...]
 * Prints each mode's best of two times, in milliseconds, for 8-bit RGBA layers in memory. */
#include "core/backend.h"
#include "core/filters/stack/stack.h"
#include "core/lane.h"
#include "tests/core/support.h"

#include <stdlib.h>

#define SHIFT 3

/* Noise, which is the most work for a median. Each layer starts at another place in it. */
static guint8 *
noise_new (gsize pixels)
{
  guint32 *noise = g_new (guint32, pixels);
  guint64 state = 1;

  for (gsize i = 0; i < pixels; i++)
    {
      state = state * 6364136223846793005U + 1442695040888963407U;
      noise[i] = GUINT32_TO_LE ((guint32)(state >> 40) | 0xFF000000U);
    }
  return (guint8 *)noise;
}

static double
best_time (AcuityTask task, const AcuityBackend *backend)
{
  double best = INFINITY;

  for (int run = 0; run < 2; run++)
    {
      g_auto (AcuityJob) job = ACUITY_JOB_INIT ((int)g_get_num_processors ());
      g_autoptr (GError) error = NULL;
      gint64 start = g_get_monotonic_time ();

      if (!run_task (task, backend, &job, &error))
        g_error ("%s", error->message);
      best = fmin (best, (double)(g_get_monotonic_time () - start) / 1000);
    }
  return best;
}

int
main (int argc, char **argv)
{
  const int count = argc > 4 ? atoi (argv[2]) : 0;
  const int width = count ? atoi (argv[3]) : 0;
  const int height = count ? atoi (argv[4]) : 0;
  const gsize step = (gsize)width * (height / 4);
  const AcuityChoice *modes = acuity_params_find (acuity_stack_params, "mode")->choices;
  g_autofree guint8 *noise = noise_new ((gsize)width * height + step * count);
  g_autofree guint8 *result = g_malloc_n ((gsize)width * height, 4);
  g_autofree AcuitySurface *surfaces = g_new (AcuitySurface, count);
  g_autofree AcuityLayer *layers = g_new0 (AcuityLayer, (gsize)2 * count);
  AcuitySurface sink = acuity_surface_for_memory (result, width, height, 4);
  AcuityStackSettings settings = { 0 };
  AcuityTask task = { &acuity_stack_filter, &settings, layers, 2 * count, { &sink } };
  const AcuityBackend *backend;

  g_return_val_if_fail (count > 0, 2);
  babl_init ();
  task.sink.format = babl_format ("R'G'B'A u8");
  backend = g_str_equal (argv[1], "cuda") ? acuity_cuda_backend () : acuity_cpu_backend ();
  acuity_params_init (acuity_stack_params, &settings);
  for (int i = 0; i < count; i++)
    {
      surfaces[i] = acuity_surface_for_memory (noise + step * i * 4, width, height, 4);
      layers[(gsize)2 * i]
          = (AcuityLayer){ &surfaces[i], task.sink.format, .x = SHIFT * i, .y = -SHIFT * i };
    }
  for (int mode = 0; modes[mode].nick; mode++)
    if (argc == 5 || g_strv_contains ((const char *const *)argv + 5, modes[mode].nick))
      {
        settings.mode = mode;
        g_print ("%s %.1f\n", modes[mode].nick, best_time (task, backend));
        acuity_memory_give_back ();
      }
  return 0;
}
