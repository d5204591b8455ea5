/* Between interleaved pixels and planes. Each loop is specialised for its channel count, so that
 * the compiler turns it into vector shuffles. */
#include "core/cpu/stages.h"

#if ACUITY_LANES >= 8
#include <immintrin.h>
#endif

typedef struct
{
  AcuityPixels pixels;
  const AcuityImage *image;
  const AcuityFormat *format;
} Transfer;

#if ACUITY_LANES >= 8
/* For four channels, the compiler's own shuffles cross the halves of a vector, which is slow. This
 * transposes a 4x4 block within each half, and the halves are loaded and stored apart. */
ACUITY_ALWAYS_INLINE void
transpose (__m256 rows[4])
{
  __m256 low[2] = { _mm256_unpacklo_ps (rows[0], rows[1]), _mm256_unpacklo_ps (rows[2], rows[3]) };
  __m256 high[2] = { _mm256_unpackhi_ps (rows[0], rows[1]), _mm256_unpackhi_ps (rows[2], rows[3]) };

  rows[0] = _mm256_shuffle_ps (low[0], low[1], 0x44);
  rows[1] = _mm256_shuffle_ps (low[0], low[1], 0xEE);
  rows[2] = _mm256_shuffle_ps (high[0], high[1], 0x44);
  rows[3] = _mm256_shuffle_ps (high[0], high[1], 0xEE);
}
#endif

/* These two do as much of a row of RGBA floats as they do better, and return how much that was. */
ACUITY_ALWAYS_INLINE gsize
unpack_rgba (const float *from, gsize stride, float *to, gsize plane, gsize width)
{
  gsize x = 0;

#if ACUITY_LANES >= 8
  for (; x + 8 <= width; x += 8, from += 32)
    {
      __m256 rows[4];
      __m256 visible;

      __builtin_prefetch ((const char *)from + stride);
      __builtin_prefetch ((const char *)from + stride + 64);
      for (gsize i = 0; i < 4; i++)
        rows[i] = _mm256_loadu2_m128 (from + 4 * i + 16, from + 4 * i);
      transpose (rows);
      visible = _mm256_cmp_ps (rows[3], _mm256_setzero_ps (), _CMP_NEQ_UQ);
      for (gsize c = 0; c < 3; c++)
        _mm256_storeu_ps (to + c * plane + x, _mm256_and_ps (rows[c], visible) * rows[3]);
      _mm256_storeu_ps (to + 3 * plane + x, rows[3]);
    }
#endif
  return x;
}

ACUITY_ALWAYS_INLINE gsize
pack_rgba (const float *from, gsize plane, float *to, gsize stride, gsize width)
{
  gsize x = 0;

#if ACUITY_LANES >= 8
  for (; x + 8 <= width; x += 8, to += 32)
    {
      __m256 rows[4];

      __builtin_prefetch ((char *)to + stride, 1);
      __builtin_prefetch ((char *)to + stride + 64, 1);
      for (gsize c = 0; c < 4; c++)
        rows[c] = _mm256_loadu_ps (from + c * plane + x);
      transpose (rows);
      for (gsize i = 0; i < 4; i++)
        _mm256_storeu2_m128 (to + 4 * i + 16, to + 4 * i, rows[i]);
    }
#endif
  return x;
}

ACUITY_ALWAYS_INLINE void
unpack_row (const Transfer *transfer, int y, int channels, gboolean bytes)
{
  const guint8 *restrict codes = transfer->pixels.data + y * transfer->pixels.stride;
  const float *restrict floats = (gconstpointer)codes;
  const float *restrict decode = bytes ? transfer->format->curve->decode : NULL;
  float *restrict to = acuity_row (transfer->image, 0, y);
  gsize plane = transfer->image->plane_size;
  gsize width = transfer->image->width;
  int colors = acuity_color_channels (channels);
  gsize done = channels == 4 && !bytes
                   ? unpack_rgba (floats, transfer->pixels.stride, to, plane, width)
                   : 0;

  ACUITY_INDEPENDENT
  for (gsize x = done; x < width; x++)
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
  int colors = acuity_color_channels (channels);
  gsize done = channels == 4 && !bytes
                   ? pack_rgba (from, plane, floats, transfer->pixels.stride, width)
                   : 0;

  ACUITY_INDEPENDENT
  for (gsize x = done; x < width; x++)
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
ACUITY_FOR_ISA (acuity_add_pixel_stages) (AcuityBackend *backend)
{
  backend->unpack = unpack;
  backend->pack = pack;
  ACUITY_FOR_ISA (acuity_add_srgb_curve) (backend);
}
