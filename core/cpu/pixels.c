/* Between interleaved pixels and planes. Each loop is specialised for its channel count, so that
 * the compiler turns it into vector shuffles. */
#include "core/cpu/stages.h"

typedef struct
{
  AcuityPixels pixels;
  const AcuityImage *image;
  const AcuityFormat *format;
} Transfer;

ACUITY_ALWAYS_INLINE void
unpack_row (const Transfer *transfer, int y, int channels, gboolean bytes)
{
  const guint8 *restrict codes = transfer->pixels.data + y * transfer->pixels.stride;
  const float *restrict floats = (gconstpointer)codes;
  const float *restrict decode = bytes ? transfer->format->curve->decode : NULL;
  float *restrict to = acuity_row (transfer->image, 0, y);
  gsize plane = transfer->image->plane_size;
  gsize width = transfer->image->width;
  int colors = channels < 3 ? 1 : 3;

  ACUITY_INDEPENDENT
  for (gsize x = 0; x < width; x++)
    {
      gsize at = x * channels;
      float alpha = 1.0F;

      if (colors < channels)
        to[colors * plane + x] = alpha
            = bytes ? acuity_decode_alpha (codes[at + colors]) : floats[at + colors];
      ACUITY_UNROLL
      for (int c = 0; c < colors; c++)
        to[c * plane + x]
            = bytes ? decode[codes[at + c]] * alpha : acuity_premultiply (floats[at + c], alpha);
    }
}

ACUITY_ALWAYS_INLINE void
pack_row (const Transfer *transfer, int y, int channels, gboolean bytes)
{
  guint8 *codes = transfer->pixels.data + y * transfer->pixels.stride;
  float *floats = (gpointer)codes;
  const AcuityByteCurve *curve = transfer->format->curve;
  const float *restrict from = acuity_row (transfer->image, 0, y);
  gsize plane = transfer->image->plane_size;
  gsize width = transfer->image->width;
  int colors = channels < 3 ? 1 : 3;

  ACUITY_INDEPENDENT
  for (gsize x = 0; x < width; x++)
    {
      ACUITY_UNROLL
      for (int c = 0; c < channels; c++)
        {
          float value = from[c * plane + x];

          if (bytes)
            codes[x * channels + c] = (guint8)(c < colors ? acuity_encode_color (curve, value)
                                                          : acuity_encode_alpha (value));
          else
            floats[x * channels + c] = value;
        }
    }
}

#define FOR_CHANNELS(row_func, bytes)                                                              \
  switch (transfer->format->channels)                                                              \
    {                                                                                              \
    case 1:                                                                                        \
      row_func (transfer, y, 1, bytes);                                                            \
      break;                                                                                       \
    case 2:                                                                                        \
      row_func (transfer, y, 2, bytes);                                                            \
      break;                                                                                       \
    case 3:                                                                                        \
      row_func (transfer, y, 3, bytes);                                                            \
      break;                                                                                       \
    default:                                                                                       \
      row_func (transfer, y, 4, bytes);                                                            \
    }

static void
unpack_rows (int start, int end, gpointer data)
{
  const Transfer *transfer = data;

  for (int y = start; y < end; y++)
    if (transfer->format->curve)
      {
        FOR_CHANNELS (unpack_row, TRUE);
      }
    else
      {
        FOR_CHANNELS (unpack_row, FALSE);
      }
}

static void
pack_rows (int start, int end, gpointer data)
{
  const Transfer *transfer = data;

  for (int y = start; y < end; y++)
    if (transfer->format->curve)
      {
        FOR_CHANNELS (pack_row, TRUE);
      }
    else
      {
        FOR_CHANNELS (pack_row, FALSE);
      }
}

static void
unpack (AcuityLane *lane, AcuityPixels from, const AcuityFormat *format, const AcuityImage *to)
{
  acuity_cpu_rows (lane, to->height, unpack_rows, &(Transfer){ from, to, format });
}

static void
pack (AcuityLane *lane, const AcuityImage *from, const AcuityFormat *format, AcuityPixels to)
{
  acuity_cpu_rows (lane, from->height, pack_rows, &(Transfer){ to, from, format });
}

void
acuity_add_pixel_stages (AcuityBackend *backend)
{
  backend->unpack = unpack;
  backend->pack = pack;
}
