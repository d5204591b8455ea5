/* The grey image, and the steps between octaves. */
#include "core/lib/sift/cpu-stages.h"

typedef struct
{
  const AcuityImage *from, *to;
} Step;

ACUITY_ALWAYS_INLINE void
grey_row (const AcuityImage *from, int y, int channels, float *restrict to)
{
  const float *restrict pixels = acuity_row (from, 0, y);
  gsize plane = from->plane_size;
  gsize width = from->width;

  for (gsize x = 0; x < width; x++)
    to[x] = acuity_sift_grey (acuity_sift_luma (pixels + x, plane, channels));
}

static void
grey_rows (int start, int end, gpointer data)
{
  const Step *step = data;

  for (int y = start; y < end; y++)
    {
      ACUITY_UNROLL
      for (int channels = 1; channels <= 4; channels++)
        if (channels == step->from->planes)
          grey_row (step->from, y, channels, acuity_row (step->to, 0, y));
    }
}

static void
grey (AcuityLane *lane, const AcuityImage *from, const AcuityImage *to)
{
  acuity_cpu_rows (lane, to->height, grey_rows, &(Step){ from, to });
}

ACUITY_ALWAYS_INLINE guint32
hidden_word (const float *pixels, gsize plane, int channels, int count)
{
  guint32 word = 0;

  for (int i = 0; i < count; i++)
    word |= (guint32)!acuity_is_finite (acuity_sift_luma (pixels + i, plane, channels)) << i;
  return word;
}

static void
mark_hidden (AcuityLane *lane, const AcuityImage *from, guint32 *words, gsize pitch)
{
  for (int y = 0; y < from->height && acuity_lane_ok (lane); y++, words += pitch)
    for (int x = 0; x < from->width; x += 32)
      {
        ACUITY_UNROLL
        for (int channels = 1; channels <= 4; channels++)
          if (channels == from->planes)
            words[x / 32] = hidden_word (acuity_row (from, 0, y) + x, from->plane_size, channels,
                                         MIN (from->width - x, 32));
      }
}

static void
enlarge_rows (int start, int end, gpointer data)
{
  const Step *step = data;
  gsize width = step->to->width;

  for (int y = start; y < end; y++)
    {
      const float *restrict upper = acuity_row (step->from, 0, y / 2);
      const float *restrict lower = acuity_row (step->from, 0, (y + 1) / 2);
      float *restrict to = acuity_row (step->to, 0, y);

      for (gsize x = 0; x < width / 2; x++)
        {
          to[2 * x] = 0.5F * (upper[x] + lower[x]);
          to[2 * x + 1] = 0.25F * ((upper[x] + lower[x]) + (upper[x + 1] + lower[x + 1]));
        }
      if (width % 2)
        to[width - 1] = 0.5F * (upper[width / 2] + lower[width / 2]);
    }
}

static void
enlarge (AcuityLane *lane, const AcuityImage *from, const AcuityImage *to)
{
  acuity_cpu_rows (lane, to->height, enlarge_rows, &(Step){ from, to });
}

static void
halve_rows (int start, int end, gpointer data)
{
  const Step *step = data;
  gsize width = step->to->width;

  for (int y = start; y < end; y++)
    {
      const float *restrict from = acuity_row (step->from, 0, 2 * y);
      float *restrict to = acuity_row (step->to, 0, y);

      for (gsize x = 0; x < width; x++)
        to[x] = from[2 * x];
    }
}

static void
halve (AcuityLane *lane, const AcuityImage *from, const AcuityImage *to)
{
  acuity_cpu_rows (lane, to->height, halve_rows, &(Step){ from, to });
}

void
ACUITY_FOR_ISA (acuity_sift_fill) (AcuitySiftStages *stages)
{
  stages->grey = grey;
  stages->mark_hidden = mark_hidden;
  stages->enlarge = enlarge;
  stages->halve = halve;
  acuity_add_sift_blur_stage (stages);
  acuity_add_sift_detect_stage (stages);
  acuity_add_sift_histogram_stages (stages);
}
