/* Convolution's stages on the card. */
#include "core/filters/convolve/stages.h"
#include "cuda/convolve/kernels.h"
#include "cuda/stream.h"

/* ---- Direct ---- */

static AcuityGrid
grid_over (const AcuityImage *image, int block_width, int block_height)
{
  return (AcuityGrid){ acuity_divide_up (image->width, block_width),
                       acuity_divide_up (image->height, block_height), image->planes };
}

static float *
upload_taps (AcuityLane *lane, AcuityTaps taps, AcuityRect part)
{
  return acuity_cuda_upload_rows (lane, taps.values + part.y * taps.pitch + part.x,
                                  taps.pitch * sizeof (float), part.width * sizeof (float),
                                  part.height);
}

static void
correlate (AcuityLane *lane, const AcuityImage *from, AcuityTaps taps, const AcuityImage *to)
{
  guint mark = acuity_lane_mark (lane);
  AcuityGrid grid = grid_over (to, ACUITY_DIRECT_BLOCK_WIDTH, ACUITY_DIRECT_BLOCK_HEIGHT);
  int size = MAX (taps.width, taps.height);

  if (size > ACUITY_PATCH_SIZE)
    {
      float *on_card = upload_taps (lane, taps, (AcuityRect){ 0, 0, taps.width, taps.height });

      acuity_cuda_launch (lane, "direct.correlate", grid, ACUITY_DIRECT_THREADS,
                          &(AcuityDirectArgs){ *from, *to, taps.width, taps.height, on_card });
    }
  else
    {
      AcuityPatchArgs args = { *from, *to, taps.width, taps.height };

      for (int y = 0; y < taps.height; y++)
        memcpy (args.taps[y], taps.values + y * taps.pitch, taps.width * sizeof (float));
      if (size > ACUITY_SMALL_SIZE)
        acuity_cuda_launch (lane, "direct.correlate_patch", grid, ACUITY_DIRECT_THREADS, &args);
      else
        acuity_cuda_launch (lane, "direct.correlate_small",
                            grid_over (to, ACUITY_SMALL_BLOCK_WIDTH, ACUITY_SMALL_BLOCK_HEIGHT),
                            ACUITY_THREADS, &args);
    }
  acuity_lane_rewind (lane, mark);
}

/* ---- FFT ---- */

typedef struct
{
  float single[ACUITY_FFT_SIZE][2];
  double wide[ACUITY_FFT_SIZE][2];
} Twiddles;

static gpointer
twiddles_new (gpointer unused)
{
  static Twiddles twiddles;

  for (int i = 0; i < ACUITY_FFT_SIZE; i++)
    {
      int steps = i / ACUITY_FFT_RADIX * (i % ACUITY_FFT_RADIX);
      double angle = -2.0 * G_PI * steps / ACUITY_FFT_SIZE;

      twiddles.single[i][0] = (float)(twiddles.wide[i][0] = cos (angle));
      twiddles.single[i][1] = (float)(twiddles.wide[i][1] = sin (angle));
    }
  return &twiddles;
}

static gsize
fft_scratch_bytes (int width, int height, int transforms)
{
  return MIN (transforms, 2 * ACUITY_FFT_BATCH) * acuity_spectrum_bytes (width, height, FALSE);
}

/* Without data in `args->to`, this makes the spectrum. */
static void
run_passes (AcuityLane *lane, AcuityFftArgs *args, gboolean wide, const AcuityRect *blocks,
            int n_blocks)
{
  static GOnce once = G_ONCE_INIT;
  const Twiddles *twiddles = g_once (&once, twiddles_new, NULL);
  int lines = ACUITY_FFT_LINES (wide ? sizeof (double) : sizeof (float));
  int threads = lines * ACUITY_FFT_RADIX;
  int pairs = acuity_divide_up (args->from.planes, 2);
  guint mark = acuity_lane_mark (lane);

  args->work
      = acuity_lane_scratch (lane, acuity_spectrum_bytes (ACUITY_FFT_SIZE, ACUITY_FFT_SIZE, wide)
                                       * pairs * MIN (n_blocks, ACUITY_FFT_BATCH));
  args->twiddles = wide ? acuity_cuda_upload (lane, twiddles->wide, sizeof twiddles->wide)
                        : acuity_cuda_upload (lane, twiddles->single, sizeof twiddles->single);
  for (int done = 0; done < n_blocks; done += ACUITY_FFT_BATCH)
    {
      AcuityGrid grid = { ACUITY_FFT_SIZE / lines, pairs, MIN (n_blocks - done, ACUITY_FFT_BATCH) };

      memcpy (args->blocks, blocks + done, grid.z * sizeof *blocks);
      acuity_cuda_launch (lane, wide ? "fft.transform_rows_double" : "fft.transform_rows_float",
                          grid, threads, args);
      acuity_cuda_launch (lane, wide ? "fft.filter_columns_double" : "fft.filter_columns_float",
                          grid, threads, args);
      if (args->to.data)
        acuity_cuda_launch (lane, wide ? "fft.restore_rows_double" : "fft.restore_rows_float", grid,
                            threads, args);
      if (args->flags)
        args->flags += grid.z;
    }
  acuity_lane_rewind (lane, mark);
}

static void
transform_taps (AcuityLane *lane, AcuityTaps taps, const AcuitySpectrum *spectrum)
{
  guint mark = acuity_lane_mark (lane);
  AcuityRect piece = { 0, 0, spectrum->piece.width, spectrum->piece.height };
  AcuityFftArgs args = {
    .from
    = { upload_taps (lane, taps, spectrum->piece), piece.width, piece.height, 1, piece.width },
    .piece = piece,
    .spectrum = spectrum->data,
  };

  run_passes (lane, &args, spectrum->wide, &(AcuityRect){ 0, 0, 1, 1 }, 1);
  acuity_lane_rewind (lane, mark);
}

static void
fft_correlate (AcuityLane *lane, const AcuityImage *from, const AcuitySpectrum *spectrum,
               const AcuityRect *blocks, int *flags, int n_blocks, const AcuityImage *to)
{
  guint mark = acuity_lane_mark (lane);
  gsize flag_bytes = n_blocks * sizeof *flags;
  int *flags_on_card = flags ? acuity_cuda_upload (lane, flags, flag_bytes) : NULL;
  AcuityFftArgs args = { *from, *to, spectrum->piece, spectrum->data, .flags = flags_on_card };

  run_passes (lane, &args, spectrum->wide, blocks, n_blocks);
  if (flags)
    acuity_cuda_download_rows (lane, flags_on_card, flags, flag_bytes, flag_bytes, 1);
  acuity_lane_rewind (lane, mark);
}

/* ---- The response ---- */

static void
window_sum (AcuityLane *lane, const AcuityImage *from, AcuityWindow window, const AcuityImage *to)
{
  int lines = window.vertical ? to->width : to->height;
  int outputs = window.vertical ? to->height : to->width;
  AcuityGrid grid = { acuity_divide_up (lines, ACUITY_THREADS),
                      acuity_divide_up (outputs + window.phase, window.length), to->planes };

  acuity_cuda_launch (lane, "response.window_sum", grid, ACUITY_THREADS,
                      &(AcuityWindowArgs){ *from, *to, window });
}

static void
mend_edges (AcuityLane *lane, const AcuityEdges *edges, const double *table)
{
  guint mark = acuity_lane_mark (lane);
  gsize entries = (gsize)(edges->recipe.kernel_width + 1) * (edges->recipe.kernel_height + 1);
  AcuityMendArgs args = { *edges, acuity_cuda_upload (lane, table, entries * sizeof *table) };

  acuity_cuda_launch_for_pixels (lane, "response.mend_edges", &edges->sums, &args);
  acuity_lane_rewind (lane, mark);
}

static void
finish_tile (AcuityLane *lane, const AcuityFinish *finish)
{
  acuity_cuda_launch_for_pixels (lane, "response.finish", &finish->sums, finish);
}

/* ---- Costs, on the card that AcuityCost is given for ---- */

static double
direct_cost (int kernel_width, int kernel_height)
{
  /* A row of fewer than four taps waits for shared memory. */
  double arithmetic = 3.4e-5 * MAX (kernel_width, 4) * kernel_height + 1e-3;

  return MAX (arithmetic, 2.4e-3);
}

static double
fft_cost (int width, int height)
{
  return 0.0065;
}

void
acuity_convolve_fill_cuda (AcuityConvolveStages *stages)
{
  static const int sizes[] = { ACUITY_FFT_SIZE, 0 };

  *stages = (AcuityConvolveStages){
    .direct_cost = direct_cost,
    .fft_cost = fft_cost,
    .fft_sizes = sizes,
    .fft_scratch_bytes = fft_scratch_bytes,
    .correlate = correlate,

    .transform_taps = transform_taps,
    .fft_correlate = fft_correlate,
    .window_sum = window_sum,
    .mend_edges = mend_edges,
    .finish = finish_tile,
  };
}
