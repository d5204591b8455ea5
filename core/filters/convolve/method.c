#include "core/filters/convolve/method.h"

/* Past this, a sum in single precision can drift from the true one by more than is promised. */
#define MAX_DIRECT_TAPS 8192
#define MAX_PIECES 8

/* Blocks are cut back a little, so that a few of them make whole tiles of a layer. */
static int
block_length (int most, int extent)
{
  int step = ACUITY_LAYER_TILE;

  if (most >= extent)
    return most;
  while (step > ACUITY_LAYER_TILE / 4 && most < 4 * step)
    step /= 2;
  return most - most % step;
}

static GArray *
fft_axes (const int *sizes, int kernel, int start, int extent)
{
  GArray *axes = g_array_new (FALSE, FALSE, sizeof (AcuityFftAxis));

  /* Past four times the kernel, larger blocks gain little. They would cost memory, leave threads
   * idle, and make a live filter compute more for each stroke of a brush. */
  for (const int *size = sizes; *size && (size == sizes || size[-1] < MAX (4 * kernel, 512));
       size++)
    for (int pieces = 1; pieces <= MAX_PIECES; pieces++)
      {
        AcuityFftAxis axis = { *size, acuity_divide_up (kernel, pieces), 0 };

        if (axis.piece > axis.size)
          continue;
        axis.block = block_length (axis.size - axis.piece + 1, extent);
        /* A small area, such as a preview, need not be cut at all. */
        axis.start = axis.block >= extent ? start : 0;
        if (axis.block > 0)
          g_array_append_val (axes, axis);
      }
  return axes;
}

static AcuityMethod
cheapest_fft (const AcuityConvolveStages *stages, int kernel_width, int kernel_height,
              AcuityRect area)
{
  g_autoptr (GArray) columns = fft_axes (stages->fft_sizes, kernel_width, area.x, area.width);
  g_autoptr (GArray) rows = fft_axes (stages->fft_sizes, kernel_height, area.y, area.height);
  AcuityMethod best = { ACUITY_METHOD_FFT, INFINITY };

  for (guint i = 0; i < columns->len; i++)
    for (guint j = 0; j < rows->len; j++)
      {
        AcuityFftAxis across = g_array_index (columns, AcuityFftAxis, i);
        AcuityFftAxis down = g_array_index (rows, AcuityFftAxis, j);
        double pieces = acuity_divide_up (kernel_width, across.piece)
                        * acuity_divide_up (kernel_height, down.piece);
        /* The kernel's own transform costs a plane about a third of a block. */
        double blocks = (double)acuity_divide_up (area.width, across.block)
                            * acuity_divide_up (area.height, down.block)
                        + 0.3;
        double seconds = 1e-9 * pieces * blocks * across.size * down.size
                         * stages->fft_cost (across.size, down.size);

        if (seconds < best.seconds)
          best = (AcuityMethod){ ACUITY_METHOD_FFT, seconds, across, down };
      }
  return best;
}

AcuityMethod
acuity_method_choose (const AcuityConvolveStages *stages, AcuityMethodKind wanted, int kernel_width,
                      int kernel_height, gboolean separable, AcuityRect area)
{
  double width = area.width;
  double height = area.height;
  /* The first pass of two also covers the rows above and below each tile. */
  double first_pass_rows
      = height
        + (kernel_height - 1.0) * MAX (1.0, height / MAX (4.0 * kernel_height, ACUITY_LAYER_TILE));
  AcuityMethod direct
      = { ACUITY_METHOD_DIRECT,
          1e-9 * width * height * stages->direct_cost (kernel_width, kernel_height) };
  AcuityMethod two_passes
      = { ACUITY_METHOD_SEPARABLE, 1e-9 * width
                                       * (first_pass_rows * stages->direct_cost (kernel_width, 1)
                                          + height * stages->direct_cost (1, kernel_height)) };
  AcuityMethod best;

  if (wanted == ACUITY_METHOD_SEPARABLE && separable)
    return two_passes;
  if (wanted == ACUITY_METHOD_DIRECT || wanted == ACUITY_METHOD_SEPARABLE)
    return direct;

  best = cheapest_fft (stages, kernel_width, kernel_height, area);
  if (wanted == ACUITY_METHOD_FFT)
    return best;
  if (kernel_width * kernel_height <= MAX_DIRECT_TAPS && direct.seconds < best.seconds)
    best = direct;
  return separable && two_passes.seconds < best.seconds ? two_passes : best;
}
