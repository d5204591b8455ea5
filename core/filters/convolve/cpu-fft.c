/* Overlap-save correlation with FFTW. The two-dimensional transform is put together here from
 * one-dimensional ones, so that each column is transformed, multiplied and transformed back while
 * it is in the cache, and rows of padding are skipped. */
#include "core/filters/convolve/cpu-stages.h"
#include "core/lib/fft/fftw-plans.h"

#include <fftw3.h>

#define PREFETCH_ROWS 12

/* One block of one pair of planes. */
typedef struct
{
  const AcuitySpectrum *spectrum;
  gpointer row_plan, column_plan;
  gpointer work;
  gsize work_pitch; /* In complex numbers. */

  gboolean paired;
  const float *from[2];
  float *to[2];
  gsize from_pitch, to_pitch;
  int from_width, from_height, to_width, to_height;
} Block;

#define REAL float
#define TYPED(name) name##_single
#define EXECUTE fftwf_execute_dft
#include "core/filters/convolve/cpu-fft-passes.h"

#define REAL double
#define TYPED(name) name##_double
#define EXECUTE fftw_execute_dft
#include "core/filters/convolve/cpu-fft-passes.h"

/* The extra cache line keeps a column's rows out of each other's cache sets. */
static int
work_pitch (int width)
{
  return width + 8;
}

static gsize
fft_scratch_bytes (int width, int height, int transforms)
{
  return acuity_spectrum_bytes (work_pitch (width), height + PREFETCH_ROWS, FALSE);
}

static gpointer
plan_for (AcuityLane *lane, int size, gboolean wide)
{
  return acuity_lane_ok (lane) ? acuity_fftw_plan (size, wide, &lane->error) : NULL;
}

static Block
block_new (AcuityLane *lane, const AcuitySpectrum *spectrum)
{
  return (Block){
    .spectrum = spectrum,
    .row_plan = plan_for (lane, spectrum->width, spectrum->wide),
    .column_plan = plan_for (lane, spectrum->height, spectrum->wide),
    .work = acuity_lane_scratch (lane, fft_scratch_bytes (spectrum->width, spectrum->height, 1)
                                           * (spectrum->wide ? 2 : 1)),
    .work_pitch = work_pitch (spectrum->width),
  };
}

static void
run_passes (AcuityLane *lane, Block *block)
{
  if (block->spectrum->wide)
    run_passes_double (lane, block);
  else
    run_passes_single (lane, block);
}

static void
transform_taps (AcuityLane *lane, AcuityTaps taps, const AcuitySpectrum *spectrum)
{
  guint mark = acuity_lane_mark (lane);
  Block block = block_new (lane, spectrum);

  block.from[0] = block.from[1] = taps.values + spectrum->piece.y * taps.pitch + spectrum->piece.x;
  block.from_pitch = taps.pitch;
  block.from_width = spectrum->piece.width;
  block.from_height = spectrum->piece.height;
  run_passes (lane, &block);
  acuity_lane_rewind (lane, mark);
}

static int
survey (const AcuityImage *image, AcuityRect area)
{
  int found = 0;

  for (int plane = 0; plane < image->planes; plane++)
    for (int y = 0; y < area.height; y++)
      {
        const float *row = acuity_row (image, plane, area.y + y) + area.x;
        int is_alpha = plane % 2 == 1 && plane == image->planes - 1;

        for (int x = 0; x < area.width; x++)
          found |= acuity_survey_pixel (row[x], is_alpha);
      }
  return found;
}

static void
fft_correlate (AcuityLane *lane, const AcuityImage *from, const AcuitySpectrum *spectrum,
               const AcuityRect *blocks, int *flags, int n_blocks, const AcuityImage *to)
{
  guint mark = acuity_lane_mark (lane);
  Block block = block_new (lane, spectrum);
  AcuityRect piece = spectrum->piece;

  block.from_pitch = from->pitch;
  block.to_pitch = to->pitch;
  for (int i = 0; i < n_blocks && acuity_lane_ok (lane); i++)
    {
      AcuityRect rect = blocks[i];
      AcuityRect area = { rect.x + piece.x, rect.y + piece.y, rect.width + piece.width - 1,
                          rect.height + piece.height - 1 };

      if (flags)
        flags[i] |= survey (from, area);
      if (flags && flags[i] & ACUITY_BLOCK_WIDE && !spectrum->wide)
        continue;

      block.from_width = area.width;
      block.from_height = area.height;
      block.to_width = rect.width;
      block.to_height = rect.height;
      for (int plane = 0; plane < to->planes; plane += 2)
        {
          block.paired = plane + 1 < to->planes;
          for (int part = 0; part < 2; part++)
            {
              block.from[part] = acuity_row (from, plane + part * block.paired, area.y) + area.x;
              block.to[part] = acuity_row (to, plane + part * block.paired, rect.y) + rect.x;
            }
          run_passes (lane, &block);
        }
    }
  acuity_lane_rewind (lane, mark);
}

/* Beside the arithmetic, a block pays more for each point as it outgrows the caches. */
static double
fft_cost (int width, int height)
{
  double bits = log2 ((double)width * height);

  return 0.6 + 0.14 * bits + 0.25 * MAX (bits - 17.0, 0.0);
}

void
acuity_add_fft_stages (AcuityConvolveStages *stages)
{
  static const int sizes[]
      = { 16, 32, 64, 128, 256, 512, 1024, 1280, 2048, 2560, 4096, 5120, 8192, 0 };

  stages->fft_sizes = sizes;
  stages->fft_cost = fft_cost;
  stages->fft_scratch_bytes = fft_scratch_bytes;

  stages->transform_taps = transform_taps;
  stages->fft_correlate = fft_correlate;
}
