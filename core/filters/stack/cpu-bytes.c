/* The statistics of 8-bit layers where all are opaque, straight from their codes. A tone curve
 * keeps the order of the codes, and a mean adds in the order of the layers, so the results are
 * those of the formulas, bit for bit. */
#include "core/filters/stack/cpu-stages.h"

#if ACUITY_LANES >= 8
#include <immintrin.h>
#endif

#define RUN ACUITY_STACK_RUN
#define RUN_BYTES ((gsize)4 * RUN)

typedef guint8 Codes __attribute__ ((vector_size (ACUITY_LANES * 4), may_alias));

/* Returns whether the pixels are opaque. */
ACUITY_ALWAYS_INLINE gboolean
take_run (const guint8 *restrict from, int channels, gsize width, guint8 *restrict to,
          int to_channels)
{
  const int colors = acuity_color_channels (channels);
  guint64 all = G_MAXUINT64;
  guint8 lowest[sizeof all];

  if (channels < to_channels)
    {
      for (gsize x = 0; x < width; x++)
        for (int c = 0; c < colors; c++)
          to[x * to_channels + c] = from[x * channels + c];
      return TRUE;
    }
  memcpy (to, from, width * channels);
  if (channels == colors)
    return TRUE;
  if (width < RUN)
    memset (to + width * channels, G_MAXUINT8, (RUN - width) * channels);
  for (gsize at = 0; at < (gsize)RUN * channels; at += sizeof all)
    {
      guint64 word;

      memcpy (&word, to + at, sizeof word);
      all &= word;
    }
  memcpy (lowest, &all, sizeof all);
  for (gsize at = colors; at < sizeof all; at += channels)
    if (lowest[at] != G_MAXUINT8)
      return FALSE;
  return TRUE;
}

static gboolean
take_runs (const AcuityStackBytes *args, int x, int y, gsize width, guint8 *runs)
{
  gboolean opaque = TRUE;

  for (int i = 0; i < args->count && opaque; i++, runs += RUN_BYTES)
    {
      const AcuityStackCodes *layer = &args->layers[i];
      const guint8 *from = layer->codes + y * layer->stride + (gsize)x * layer->channels;

      if (width == RUN && layer->channels == 4)
        opaque = take_run (from, 4, RUN, runs, 4);
      else if (layer->channels == 3 && args->channels == 4)
        take_run (from, 3, width, runs, 4);
      else
        opaque = take_run (from, layer->channels, width, runs, args->channels);
    }
  return opaque;
}

ACUITY_ALWAYS_INLINE AcuityVector
look_up (const float *decode, const guint8 *codes)
{
#if ACUITY_LANES == 16
  return _mm512_i32gather_ps (_mm512_cvtepu8_epi32 (_mm_loadu_si128 ((gconstpointer)codes)), decode,
                              4);
#elif ACUITY_LANES == 8
  return _mm256_i32gather_ps (decode, _mm256_cvtepu8_epi32 (_mm_loadu_si64 (codes)), 4);
#else
  return (AcuityVector){ decode[codes[0]], decode[codes[1]], decode[codes[2]], decode[codes[3]] };
#endif
}

static void
take_means (const AcuityStackBytes *args, const guint8 *runs, float *values)
{
  /* Not an array, which GCC's AddressSanitizer misaligns for AVX-512. */
  AcuityVector a = { 0 }, b = { 0 }, c = { 0 }, d = { 0 };
  AcuityVector *means = (AcuityVector *)values;
  const gsize part = ACUITY_LANES;

  for (int i = 0; i < args->count; i++, runs += RUN_BYTES)
    {
      a += look_up (args->decode, runs);
      b += look_up (args->decode, runs + part);
      c += look_up (args->decode, runs + 2 * part);
      d += look_up (args->decode, runs + 3 * part);
    }
  means[0] = a / (float)args->count;
  means[1] = b / (float)args->count;
  means[2] = c / (float)args->count;
  means[3] = d / (float)args->count;
}

/* The code that has `rank` others before it: the highest that no more than so many lie under. */
ACUITY_ALWAYS_INLINE Codes
code_of_rank (const guint8 *runs, int count, guint8 rank)
{
  Codes found = { 0 };

  for (guint8 bit = 128; bit > 0; bit /= 2)
    {
      const Codes tried = found | bit;
      Codes not_under = { 0 };

      for (int i = 0; i < count; i++)
        not_under -= (Codes)(*(const Codes *)(runs + i * RUN_BYTES) >= tried);
      found |= (Codes)(not_under >= (guint8)(count - rank)) & bit;
    }
  return found;
}

static void
take_ranks (const AcuityStackBytes *args, const guint8 *runs, float *values)
{
  const int count = args->count;
  const int extreme = args->mode == ACUITY_STACK_MINIMUM ? 0 : count - 1;
  const gboolean is_median = args->mode == ACUITY_STACK_MEDIAN;
  Codes codes[2];

  codes[0] = codes[1] = code_of_rank (runs, count, is_median ? (count - 1) / 2 : extreme);
  if (is_median && count % 2 == 0)
    codes[1] = code_of_rank (runs, count, count / 2);
  for (gsize part = 0; part < 4; part++)
    ((AcuityVector *)values)[part]
        = 0.5F * look_up (args->decode, (const guint8 *)&codes[0] + part * ACUITY_LANES)
          + 0.5F * look_up (args->decode, (const guint8 *)&codes[1] + part * ACUITY_LANES);
}

gboolean
acuity_stack_combine_bytes (AcuityLane *lane, const AcuityStackBytes *args)
{
  const int colors = args->to.planes - 1;
  guint8 *runs = acuity_lane_scratch (lane, args->count * RUN_BYTES);
  float values[RUN_BYTES] = { 0 };

  for (int y = 0; y < args->to.height && runs; y++)
    for (int x = 0; x < args->to.width; x += RUN)
      {
        const gsize width = MIN (RUN, args->to.width - x);

        if (!take_runs (args, x, y, width, runs))
          return FALSE;
        for (gsize at = 0; at < width * args->channels; at += sizeof (Codes))
          (args->mode == ACUITY_STACK_MEAN ? take_means : take_ranks) (args, runs + at,
                                                                       values + at);
        for (int c = 0; c <= colors; c++)
          for (gsize i = 0; i < width; i++)
            acuity_row (&args->to, c, y)[x + i] = c < colors ? values[i * args->channels + c] : 1;
      }
  return TRUE;
}
