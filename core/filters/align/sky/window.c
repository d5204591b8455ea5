#include "core/filters/align/sky/window.h"

#include "core/parallel.h"

#define RUN 256

typedef struct
{
  AcuityWindowRule rule;
  int radius;
  const AcuityPlane *from, *to;
  ptrdiff_t step;
} Pass;

static void
slide_run (const Pass *pass, const float *from, int count, float *restrict to)
{
  float weights[RUN];

  for (int x = 0; x < count; x++)
    {
      to[x] = from[x];
      weights[x] = 1;
    }
  for (int k = -pass->radius; k <= pass->radius; k += k == -1 ? 2 : 1)
    {
      const float *other = from + k * pass->step;

      for (int x = 0; pass->rule == ACUITY_WINDOW_LEAST && x < count; x++)
        to[x] = other[x] < to[x] ? other[x] : to[x];
      for (int x = 0; pass->rule == ACUITY_WINDOW_MOST && x < count; x++)
        to[x] = other[x] > to[x] ? other[x] : to[x];
      for (int x = 0; pass->rule == ACUITY_WINDOW_MEAN && x < count; x++)
        {
          to[x] += isnan (other[x]) ? 0 : other[x];
          weights[x] += isnan (other[x]) ? 0.0F : 1.0F;
        }
    }
  for (int x = 0; x < count; x++)
    to[x] /= weights[x];
}

static void
slide_rows (int start, int end, gpointer data)
{
  const Pass pass = *(const Pass *)data;

  for (int y = start; y < end; y++)
    for (int x = 0; x < pass.to->width; x += RUN)
      slide_run (&pass, acuity_plane_row (pass.from, y) + x, MIN (RUN, pass.to->width - x),
                 acuity_plane_row (pass.to, y) + x);
}

void
acuity_window_slide (AcuityWindowRule rule, int radius, const AcuityPlane *from,
                     const AcuityPlane *spare, const AcuityPlane *to, int threads)
{
  threads = MIN (threads, to->height / 64);
  acuity_parallel (threads, to->height, slide_rows, &(Pass){ rule, radius, from, spare, 1 });
  acuity_parallel (threads, to->height, slide_rows,
                   &(Pass){ rule, radius, spare, to, acuity_plane_pitch (to) });
}

void
acuity_window_remove_points (int radius, const AcuityPlane *from, const AcuityPlane *spare,
                             const AcuityPlane *to, int threads)
{
  acuity_window_slide (ACUITY_WINDOW_LEAST, radius, from, spare, to, threads);
  acuity_window_slide (ACUITY_WINDOW_MOST, radius, to, spare, to, threads);
}
