/* Between interleaved pixels and planes. 8-bit layers cross the bus as they are stored. */
#include "cuda/pixels/kernels.h"

ACUITY_KERNEL (unpack, AcuityTransferArgs, ACUITY_THREADS, 1)
{
  int x;
  int y;

  if (!acuity_own_pixel (args.image, x, y))
    return;

  const int channels = args.image.planes;
  const int colors = acuity_color_channels (channels);
  const size_t at = ((size_t)y * args.image.width + x) * channels;
  const uint8_t *codes = (const uint8_t *)args.pixels + at;
  const float *floats = (const float *)args.pixels + at;
  float alpha = 1.0F;

  if (colors < channels)
    acuity_row (&args.image, colors, y)[x] = alpha
        = args.curve ? acuity_decode_alpha (codes[colors]) : floats[colors];
  for (int c = 0; c < colors; c++)
    acuity_row (&args.image, c, y)[x]
        = acuity_premultiply (args.curve ? args.curve->decode[codes[c]] : floats[c], alpha);
}

ACUITY_KERNEL (pack, AcuityTransferArgs, ACUITY_THREADS, 1)
{
  int x;
  int y;

  if (!acuity_own_pixel (args.image, x, y))
    return;

  const int channels = args.image.planes;
  const int colors = acuity_color_channels (channels);
  const size_t at = ((size_t)y * args.image.width + x) * channels;

  for (int c = 0; c < channels; c++)
    {
      const float value = acuity_row (&args.image, c, y)[x];

      if (args.curve)
        ((uint8_t *)args.pixels)[at + c]
            = (uint8_t)(c < colors ? acuity_encode_color (args.curve, value)
                                   : acuity_encode_alpha (value));
      else
        ((float *)args.pixels)[at + c] = value;
    }
}

/* Arithmetic and nothing else, to be timed. With a factor under 1, nothing is ever written. */
ACUITY_KERNEL (probe, AcuityProbeArgs, ACUITY_THREADS, 1)
{
  float values[4] = { (float)threadIdx.x, 1, 2, 3 };

  for (int step = 0; step < ACUITY_PROBE_STEPS / 4; step++)
    for (float &value : values)
      value = value * args.factor + args.factor;
  if (values[0] + values[1] + values[2] + values[3] < 0)
    *args.result = values[0];
}
