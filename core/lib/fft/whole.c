#include "core/lib/fft/whole.h"

#include "core/lib/fft/fftw-plans.h"
#include "core/parallel.h"

#include <fftw3.h>

#define GROUP 8 /* The columns that share a cache line. */
#define POINTS_A_THREAD 16384

/* The inverse is the conjugate of the transform of the conjugate. */
typedef struct
{
  AcuityWaves waves;
  gpointer row_plan, column_plan;
  float sign, scale;
} Transform;

AcuityWaves
acuity_waves_new (AcuityLane *lane, int width, int height)
{
  return (AcuityWaves){ acuity_lane_scratch (lane, sizeof (float complex) * width * height), width,
                        height };
}

static void
transform_rows (int start, int end, gpointer data)
{
  const Transform self = *(const Transform *)data;
  const int width = self.waves.width;
  float complex *line = g_aligned_alloc (width, sizeof *line, 64);

  for (gsize y = start; y < (gsize)end; y++)
    {
      float complex *row = self.waves.values + y * width;

      for (int x = 0; x < width; x++)
        line[x] = CMPLXF (crealf (row[x]), cimagf (row[x]) * self.sign);
      fftwf_execute_dft (self.row_plan, (gpointer)line, (gpointer)row);
    }
  g_aligned_free (line);
}

static void
transform_columns (int start, int end, gpointer data)
{
  const Transform self = *(const Transform *)data;
  const gsize height = self.waves.height;
  const gsize pitch = height + GROUP;
  float complex *lines = g_aligned_alloc (pitch * (GROUP + 1), sizeof *lines, 64);

  for (gsize group = start; group < (gsize)end; group++)
    {
      float complex *top = self.waves.values + group * GROUP;

      for (gsize y = 0; y < height; y++)
        for (gsize c = 0; c < GROUP; c++)
          lines[(c + 1) * pitch + y] = top[y * self.waves.width + c];
      for (gsize c = 0; c < GROUP; c++)
        fftwf_execute_dft (self.column_plan, (gpointer)(lines + (c + 1) * pitch),
                           (gpointer)(lines + c * pitch));
      for (gsize y = 0; y < height; y++)
        for (gsize c = 0; c < GROUP; c++)
          top[y * self.waves.width + c]
              = CMPLXF (crealf (lines[c * pitch + y]) * self.scale,
                        cimagf (lines[c * pitch + y]) * (self.scale * self.sign));
    }
  g_aligned_free (lines);
}

static void
run (AcuityLane *lane, Transform self)
{
  const AcuityWaves *waves = &self.waves;
  const int threads = MIN (lane->threads, waves->width * waves->height / POINTS_A_THREAD);

  if (!acuity_lane_poll (lane)
      || !(self.row_plan = acuity_fftw_plan (waves->width, FALSE, &lane->error))
      || !(self.column_plan = acuity_fftw_plan (waves->height, FALSE, &lane->error)))
    return;
  acuity_parallel (threads, waves->height, transform_rows, &self);
  acuity_parallel (threads, waves->width / GROUP, transform_columns, &self);
}

void
acuity_waves_transform (AcuityLane *lane, const AcuityWaves *waves)
{
  run (lane, (Transform){ *waves, .sign = 1, .scale = 1 });
}

void
acuity_waves_restore (AcuityLane *lane, const AcuityWaves *waves)
{
  run (lane,
       (Transform){ *waves, .sign = -1, .scale = 1.0F / (float)(waves->width * waves->height) });
}
