#include "core/filters/convolve/correlator.h"

#include "core/tiler.h"

struct AcuityCorrelator
{
  const AcuityBackend *backend;
  AcuityWeights weights;
  AcuityMethod method;
  AcuityPrecision precision;

  GMutex lock;
  GArray *spectra[2]; /* AcuitySpectrum for each piece: single, double. Made at first need. */
};

AcuityCorrelator *
acuity_correlator_new (const AcuityBackend *backend, AcuityWeights weights, AcuityMethod method,
                       AcuityPrecision precision)
{
  AcuityCorrelator *correlator = g_new (AcuityCorrelator, 1);

  *correlator = (AcuityCorrelator){ backend, weights, method, precision };
  g_mutex_init (&correlator->lock);
  return correlator;
}

static void
drop_spectra (AcuityCorrelator *correlator, gboolean wide)
{
  g_autoptr (GArray) spectra = g_steal_pointer (&correlator->spectra[wide]);

  for (guint i = 0; spectra && i < spectra->len; i++)
    {
      const AcuitySpectrum *spectrum = &g_array_index (spectra, AcuitySpectrum, i);
      gsize bytes = acuity_spectrum_bytes (spectrum->width, spectrum->height, wide);

      acuity_allocation_clear (&(AcuityAllocation){ spectrum->data, spectrum->data ? bytes : 0 },
                               correlator->backend);
    }
}

void
acuity_correlator_free (AcuityCorrelator *correlator)
{
  drop_spectra (correlator, FALSE);
  drop_spectra (correlator, TRUE);
  g_mutex_clear (&correlator->lock);
  g_free (correlator);
}

void
acuity_window_sum (AcuityLane *lane, const AcuityImage *input, AcuityTerm term, gboolean add, int x,
                   int y, const AcuityImage *sums)
{
  int width = input->width - sums->width + 1;
  int height = input->height - sums->height + 1;
  guint mark = acuity_lane_mark (lane);
  AcuityImage rows = acuity_lane_image (lane, sums->width, input->height, sums->planes);

  acuity_convolve_stages (lane->backend)
      ->window_sum (lane, input, (AcuityWindow){ width, x % width, FALSE, FALSE, term }, &rows);
  acuity_convolve_stages (lane->backend)
      ->window_sum (lane, &rows, (AcuityWindow){ height, y % height, TRUE, add, ACUITY_TERM_VALUE },
                    sums);
  acuity_lane_rewind (lane, mark);
}

/* NULL where the lane fails. */
static const GArray *
get_spectra (AcuityCorrelator *correlator, AcuityLane *lane, gboolean wide)
{
  G_MUTEX_AUTO_LOCK (&correlator->lock, locker);
  const AcuityMethod *method = &correlator->method;
  AcuityTaps taps = correlator->weights.taps;
  g_autoptr (GArray) pieces = NULL;

  if (correlator->spectra[wide])
    return correlator->spectra[wide];

  pieces = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
  acuity_rect_cut ((AcuityRect){ 0, 0, taps.width, taps.height },
                   (AcuityRect){ 0, 0, method->across.piece, method->down.piece }, pieces);
  correlator->spectra[wide] = g_array_new (FALSE, FALSE, sizeof (AcuitySpectrum));
  for (guint i = 0; i < pieces->len; i++)
    {
      AcuitySpectrum spectrum
          = { method->across.size, method->down.size, wide, g_array_index (pieces, AcuityRect, i) };

      spectrum.data = acuity_lane_allocate (
                          lane, acuity_spectrum_bytes (spectrum.width, spectrum.height, wide))
                          .memory;
      acuity_convolve_stages (lane->backend)->transform_taps (lane, taps, &spectrum);
      g_array_append_val (correlator->spectra[wide], spectrum);
    }

  lane->backend->wait (lane); /* Other lanes use them next. */
  if (!acuity_lane_ok (lane))
    drop_spectra (correlator, wide);
  return correlator->spectra[wide];
}

/* The blocks of a tile, in its own coordinates. Their grid is the layer's, so that results do not
 * depend on the tiles. */
static GArray *
blocks_of (const AcuityMethod *method, AcuityRect tile)
{
  GArray *blocks = g_array_new (FALSE, FALSE, sizeof (AcuityRect));

  acuity_rect_cut (tile, acuity_method_blocks (method), blocks);
  for (guint i = 0; i < blocks->len; i++)
    {
      g_array_index (blocks, AcuityRect, i).x -= tile.x;
      g_array_index (blocks, AcuityRect, i).y -= tile.y;
    }
  return blocks;
}

static void
apply_spectra (AcuityCorrelator *correlator, AcuityLane *lane, gboolean wide,
               const AcuityImage *input, const GArray *blocks, int *flags, const AcuityImage *sums)
{
  const GArray *spectra = blocks->len > 0 ? get_spectra (correlator, lane, wide) : NULL;

  for (guint i = 0; spectra && i < spectra->len; i++)
    acuity_convolve_stages (lane->backend)
        ->fft_correlate (lane, input, &g_array_index (spectra, AcuitySpectrum, i),
                         &g_array_index (blocks, AcuityRect, 0), flags, (int)blocks->len, sums);
}

/* Blocks are tried in single precision, and those that turn out to need double are done again. */
static void
apply_fft (AcuityCorrelator *correlator, AcuityLane *lane, const AcuityImage *input, int x, int y,
           const AcuityImage *sums)
{
  AcuityPrecision precision = correlator->precision;
  g_autoptr (GArray) blocks
      = blocks_of (&correlator->method, (AcuityRect){ x, y, sums->width, sums->height });
  g_autoptr (GArray) again = g_array_new (FALSE, FALSE, sizeof (AcuityRect));
  g_autofree int *flags = g_new0 (int, blocks->len);
  gboolean poisoned = FALSE;

  apply_spectra (correlator, lane, precision == ACUITY_PRECISION_DOUBLE, input, blocks,
                 precision == ACUITY_PRECISION_SINGLE ? NULL : flags, sums);
  for (guint i = 0; i < blocks->len && precision == ACUITY_PRECISION_BY_BLOCK; i++)
    if (flags[i] & ACUITY_BLOCK_WIDE)
      g_array_append_val (again, g_array_index (blocks, AcuityRect, i));
  apply_spectra (correlator, lane, TRUE, input, again, NULL, sums);

  /* The transforms left NaN and Inf out, or they would have spoilt whole blocks. */
  for (guint i = 0; i < blocks->len; i++)
    poisoned |= flags[i] & ACUITY_BLOCK_POISONED;
  if (poisoned)
    acuity_window_sum (lane, input, ACUITY_TERM_POISON, TRUE, x, y, sums);
}

static void
apply_separable (const AcuityWeights *weights, AcuityLane *lane, const AcuityImage *input,
                 const AcuityImage *sums)
{
  int width = weights->taps.width;
  guint mark = acuity_lane_mark (lane);
  AcuityImage rows = acuity_lane_image (lane, sums->width, input->height, sums->planes);

  acuity_convolve_stages (lane->backend)
      ->correlate (lane, input, (AcuityTaps){ weights->row, width, 1, width }, &rows);
  acuity_convolve_stages (lane->backend)
      ->correlate (lane, &rows, (AcuityTaps){ weights->column, 1, weights->taps.height, 1 }, sums);
  acuity_lane_rewind (lane, mark);
}

static gboolean
is_aligned (const AcuityImage *image)
{
  return (GPOINTER_TO_SIZE (image->data) / sizeof (float) | image->pitch | image->plane_size)
             % ACUITY_CORRELATE_ALIGNMENT
         == 0;
}

void
acuity_correlator_apply (AcuityCorrelator *correlator, AcuityLane *lane, const AcuityImage *input,
                         int x, int y, const AcuityImage *sums)
{
  /* Only a real card would notice, and only with some methods. */
  g_return_if_fail (is_aligned (input) && is_aligned (sums));
  if (correlator->method.kind == ACUITY_METHOD_FFT)
    apply_fft (correlator, lane, input, x, y, sums);
  else if (correlator->method.kind == ACUITY_METHOD_SEPARABLE)
    apply_separable (&correlator->weights, lane, input, sums);
  else
    acuity_convolve_stages (lane->backend)->correlate (lane, input, correlator->weights.taps, sums);
}

gboolean
acuity_correlator_uses_fft (const AcuityCorrelator *correlator)
{
  return correlator->method.kind == ACUITY_METHOD_FFT;
}

gsize
acuity_correlator_scratch_bytes (const AcuityCorrelator *correlator, int width, int height,
                                 int planes)
{
  const AcuityMethod *method = &correlator->method;
  gsize rows = acuity_image_bytes (width, height + correlator->weights.taps.height - 1, planes);
  int transforms;
  gsize bytes;

  if (method->kind != ACUITY_METHOD_FFT)
    return method->kind == ACUITY_METHOD_SEPARABLE ? rows : 0;

  transforms = acuity_divide_up (width, method->across.block)
               * acuity_divide_up (height, method->down.block) * acuity_divide_up (planes, 2);
  bytes = acuity_convolve_stages (correlator->backend)
              ->fft_scratch_bytes (method->across.size, method->down.size, transforms);
  return correlator->precision == ACUITY_PRECISION_SINGLE ? bytes : MAX (2 * bytes, rows);
}
