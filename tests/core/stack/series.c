#include "tests/core/stack/series.h"

#include <stdlib.h>

/* In quarters, so that weights often split evenly, and never nearly so. */
static void
fill_coverage (Picture *picture, int channel)
{
  picture_fill_channel (picture, channel, (AcuityRect){ 0, 0, picture->width, picture->height }, 1);
  for (int i = 0; i < 6; i++)
    picture_fill_channel (picture, channel,
                          (AcuityRect){ g_random_int_range (0, picture->width),
                                        g_random_int_range (0, picture->height), picture->width / 3,
                                        picture->height / 3 },
                          (float)(i % 4) / 4);
}

Series
series_new_ragged (int width, int height, int colors, int count)
{
  Series series = { width, height, colors, count };

  for (int i = 0; i < count; i++)
    {
      Frame *frame = &series.frames[i];
      int across = g_random_int_range (width / 2 + 1, width + 20);
      int down = g_random_int_range (height / 2 + 1, height + 20);

      frame->pixels = picture_new_random (across, down, colors + i % 2, 0, 1);
      frame->x = g_random_int_range (-width / 4, width / 3 + 1);
      frame->y = g_random_int_range (-height / 4, height / 3 + 1);
      if (i % 2)
        fill_coverage (frame->pixels, colors);
      if (i % 3 == 1 || i == 2)
        fill_coverage (frame->mask = picture_new (across, down, 1), 0);
    }
  return series;
}

void
series_clear (Series *series)
{
  for (int i = 0; i < series->count; i++)
    {
      picture_free (series->frames[i].pixels);
      g_clear_pointer (&series->frames[i].mask, picture_free);
    }
}

AcuityStackSettings
settings_for (AcuityStackMode mode)
{
  AcuityStackSettings settings = { 0 };

  acuity_params_init (acuity_stack_params, &settings);
  settings.mode = mode;
  return settings;
}

static const Babl *
format_for (const Picture *picture, AcuityStackMode mode)
{
  static const char *const encoded[] = { "Y' float", "Y'A float", "R'G'B' float", "R'G'B'A float" };

  return acuity_stack_mode_is_guided (mode) ? babl_format (encoded[picture->channels - 1])
                                            : picture_format (picture);
}

Picture *
series_stack (const Series *series, AcuityStackSettings settings, const AcuityBackend *backend,
              AcuityJob *job)
{
  Picture *result = picture_new (series->width, series->height, series->colors + 1);
  AcuitySurface sink = picture_surface (result);
  AcuitySurface surfaces[SERIES_MAX][2];
  AcuityLayer layers[SERIES_MAX][2];
  g_auto (AcuityJob) usual = ACUITY_JOB_INIT (2);
  g_autoptr (GError) error = NULL;
  g_auto (AcuityTask) task = { 0 };

  job = job ? job : &usual;
  for (int i = 0; i < series->count; i++)
    {
      const Frame *frame = &series->frames[i];

      surfaces[i][0] = picture_surface (frame->pixels);
      if (frame->mask)
        surfaces[i][1] = picture_surface (frame->mask);
      layers[i][0] = (AcuityLayer){ &surfaces[i][0], format_for (frame->pixels, settings.mode),
                                    frame->x, frame->y };
      layers[i][1] = (AcuityLayer){ frame->mask ? &surfaces[i][1] : NULL, babl_format ("Y float") };
    }
  job->backend = backend;
  task = (AcuityTask){ &acuity_stack_filter,
                       &settings,
                       (const AcuityLayer *)layers,
                       2 * series->count,
                       { &sink, format_for (result, settings.mode) } };
  acuity_run (&task, job, &error);
  g_assert_no_error (error);
  g_assert_null (usual.notice);
  return result;
}

/* ---- The reference ---- */

typedef struct
{
  double value, weight;
} Sample;

static int
by_value (const void *a, const void *b)
{
  double difference = ((const Sample *)a)->value - ((const Sample *)b)->value;

  return (difference > 0) - (difference < 0);
}

static double
median (Sample *samples, int count)
{
  double left = 0;

  qsort (samples, count, sizeof *samples, by_value);
  for (int i = 0; i < count; i++)
    left += samples[i].weight / 2;
  for (int i = 0; i + 1 < count; i++)
    {
      left -= samples[i].weight;
      if (left <= 0)
        return left < 0 ? samples[i].value : (samples[i].value + samples[i + 1].value) / 2;
    }
  return samples[count - 1].value;
}

static double
statistic (Sample *samples, int count, double alpha, AcuityStackSettings settings)
{
  const double centre = median (samples, count);
  Sample distances[SERIES_MAX];
  double reach = INFINITY;
  double sum = 0;
  double total = 0;

  if (settings.mode == ACUITY_STACK_MEDIAN)
    return centre;
  for (int i = 0; i < count; i++)
    {
      const Sample *next = &samples[settings.mode == ACUITY_STACK_MAXIMUM ? count - 1 - i : i];

      if (settings.mode >= ACUITY_STACK_MINIMUM && next->weight > alpha / 2)
        return next->value;
      distances[i] = (Sample){ fabs (next->value - centre), next->weight };
    }
  if (settings.mode == ACUITY_STACK_CLIPPED_MEAN)
    reach = settings.clip * 1.4826 * median (distances, count);
  for (int i = 0; i < count; i++)
    if (fabs (samples[i].value - centre) <= reach)
      {
        sum += samples[i].value * samples[i].weight;
        total += samples[i].weight;
      }
  return sum / total;
}

static int
gather (const Series *series, int x, int y, int channel, Sample *samples)
{
  int count = 0;

  for (const Frame *frame = series->frames; frame < series->frames + series->count; frame++)
    {
      const Picture *pixels = frame->pixels;
      const float *pixel;
      double weight;

      if (x < frame->x || y < frame->y || x >= frame->x + pixels->width
          || y >= frame->y + pixels->height)
        continue;
      pixel = picture_at (pixels, x - frame->x, y - frame->y);
      weight = pixels->channels > series->colors ? pixel[series->colors] : 1;
      weight *= frame->mask ? *picture_at (frame->mask, x - frame->x, y - frame->y) : 1;
      if (weight > 0)
        samples[count++] = (Sample){ pixel[channel], weight };
    }
  return count;
}

Picture *
series_stack_plainly (const Series *series, AcuityStackSettings settings)
{
  Picture *result = picture_new (series->width, series->height, series->colors + 1);

  for (int y = 0; y < series->height; y++)
    for (int x = 0; x < series->width; x++)
      for (int c = 0; c < series->colors; c++)
        {
          Sample samples[SERIES_MAX];
          int count = gather (series, x, y, c, samples);
          double alpha = 0;

          for (int i = 0; i < count; i++)
            alpha = MAX (alpha, samples[i].weight);
          picture_at (result, x, y)[c]
              = count ? (float)statistic (samples, count, alpha, settings) : 0;
          picture_at (result, x, y)[series->colors] = (float)alpha;
        }
  return result;
}
