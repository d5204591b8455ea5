/* Decodes a part in bands of rows, on all threads, and hands each band to its passes' sinks. */
#include "core/error.h"
#include "core/lane.h"
#include "core/lib/exr/exr-private.h"
#include "core/parallel.h"

/* A band has a row of chunks for each thread if they fit in this, and one row regardless. */
#define BAND_BYTES ((gsize)128 << 20)
/* GIMP's tiles, which a sink should get whole. */
#define FEWEST_ROWS 128

typedef struct
{
  const AcuityExr *exr;
  const AcuityExrPart *part;
  int top, height; /* Counted from the part's first row. */
  float *planes;   /* One for each channel. A subsampled channel fills its plane's corner. */
  gsize plane_size;
  int failure;
} Band;

static int
columns_of (const AcuityExrPart *part)
{
  return acuity_divide_up (part->window.width, part->chunk_width);
}

static float *
sample_at (const Band *band, int channel, int x, int y)
{
  return band->planes + channel * band->plane_size + (gsize)y * band->part->window.width + x;
}

static gboolean
is_subsampled (const AcuityExrPart *part, int channel)
{
  return part->channels->entries[channel].x_sampling > 1
         || part->channels->entries[channel].y_sampling > 1;
}

static gboolean
has_subsampling (const AcuityExrPart *part)
{
  for (int c = 0; c < part->channels->num_channels; c++)
    if (is_subsampled (part, c))
      return TRUE;
  return FALSE;
}

exr_result_t
acuity_exr_choose_routines (exr_decode_pipeline_t *decoder)
{
  exr_result_t result
      = exr_decoding_choose_default_routines (decoder->context, decoder->part_index, decoder);

  /* A chunk that would not shrink is stored as it is, as B44 does with floats. OpenEXRCore 3.2
   * forgets that for B44. */
  if (decoder->chunk.packed_size == decoder->chunk.unpacked_size)
    decoder->decompress_fn = NULL;
  return result;
}

/* OpenEXRCore 3.2 has shortcuts that overlook subsampling. None is for these changes of type, so
 * asking for them gets the general routine, which heeds the types that it finds when it runs. */
static exr_result_t
choose_routines (const AcuityExrPart *part, exr_decode_pipeline_t *decoder)
{
  gboolean needs_general = has_subsampling (part);
  exr_result_t result;

  for (int c = 0; needs_general && c < decoder->channel_count; c++)
    if (decoder->channels[c].data_type != EXR_PIXEL_UINT)
      decoder->channels[c].user_data_type = EXR_PIXEL_UINT;
  result = acuity_exr_choose_routines (decoder);
  for (int c = 0; c < decoder->channel_count; c++)
    decoder->channels[c].user_data_type = EXR_PIXEL_FLOAT;
  return result;
}

static exr_result_t
decode_chunk (const Band *band, int index, exr_decode_pipeline_t *decoder)
{
  const AcuityExrPart *part = band->part;
  exr_const_context_t context = band->exr->reader->context;
  int column = index % columns_of (part);
  int row = index / columns_of (part);
  exr_chunk_info_t chunk;
  exr_result_t result = acuity_exr_find_chunk (band->exr->reader, part, column,
                                               band->top / part->chunk_height + row, &chunk);

  if (result == EXR_ERR_SUCCESS)
    result = (decoder->channels ? exr_decoding_update
                                : exr_decoding_initialize) (context, part->index, &chunk, decoder);
  for (int c = 0; result == EXR_ERR_SUCCESS && c < decoder->channel_count; c++)
    {
      exr_coding_channel_info_t *channel = &decoder->channels[c];
      int first_row = acuity_divide_up (row * part->chunk_height, channel->y_samples);

      channel->decode_to_ptr
          = channel->height > 0
                ? (guint8 *)sample_at (band, c, column * part->chunk_width, first_row)
                : NULL;
      channel->user_data_type = EXR_PIXEL_FLOAT;
      channel->user_bytes_per_element = channel->user_pixel_stride = sizeof (float);
      channel->user_line_stride = part->window.width * (int)sizeof (float);
    }
  if (result == EXR_ERR_SUCCESS)
    result = choose_routines (part, decoder);
  return result == EXR_ERR_SUCCESS ? exr_decoding_run (context, part->index, decoder) : result;
}

static void
decode_chunks (int start, int end, gpointer data)
{
  Band *band = data;
  exr_decode_pipeline_t decoder = EXR_DECODE_PIPELINE_INITIALIZER;

  for (int i = start; i < end && g_atomic_int_get (&band->failure) == EXR_ERR_SUCCESS; i++)
    g_atomic_int_compare_and_exchange (&band->failure, EXR_ERR_SUCCESS,
                                       decode_chunk (band, i, &decoder));
  exr_decoding_destroy (band->exr->reader->context, &decoder);
}

/* ---- From channels to pixels ---- */

static float
mix (float a, float b, int steps, int of)
{
  return steps == 0 ? a : a + (b - a) * (float)steps / (float)of;
}

static float
interpolate (const Band *band, int channel, int x, int y)
{
  int across = band->part->channels->entries[channel].x_sampling;
  int down = band->part->channels->entries[channel].y_sampling;
  int right = MIN (x / across + 1, (band->part->window.width - 1) / across);
  const float *upper = sample_at (band, channel, 0, y / down);
  const float *lower = sample_at (band, channel, 0, MIN (y / down + 1, (band->height - 1) / down));

  return mix (mix (upper[x / across], upper[right], x % across, across),
              mix (lower[x / across], lower[right], x % across, across), y % down, down);
}

/* RY is (R - Y) / Y, and BY likewise. */
static void
luma_chroma_to_rgb (const AcuityExr *exr, float *pixel, gsize count, gsize step)
{
  float weights[3];

  acuity_exr_luminance_weights (&exr->primaries, weights);
  for (; count > 0; count--, pixel += step)
    {
      pixel[0] = (pixel[0] + 1) * pixel[1];
      pixel[2] = (pixel[2] + 1) * pixel[1];
      pixel[1] = (pixel[1] - weights[0] * pixel[0] - weights[2] * pixel[2]) / weights[1];
    }
}

static void
write_pass (const Band *band, const AcuityExrPass *pass, float *pixels, const AcuitySurface *sink)
{
  const AcuityExrReader *reader = band->exr->reader;
  AcuityRect window = band->part->window;
  gsize step = 3 + acuity_exr_pass_has_alpha (pass);

  for (int y = 0; y < band->height; y++)
    for (gsize c = 0; c < step; c++)
      {
        int channel = pass->channels[c];
        float *to = pixels + step * y * window.width + c;
        const float *from = sample_at (band, MAX (channel, 0), 0, y);

        if (channel >= 0 && is_subsampled (band->part, channel))
          for (int x = 0; x < window.width; x++)
            to[x * step] = interpolate (band, channel, x, y);
        else
          for (int x = 0; x < window.width; x++)
            to[x * step] = channel < 0 ? 0 : from[x];
      }
  if (pass->is_luma_chroma)
    luma_chroma_to_rgb (band->exr, pixels, (gsize)window.width * band->height, step);
  sink->write ((AcuityRect){ window.x - reader->left, window.y - reader->top + band->top,
                             window.width, band->height },
               (AcuityPixels){ (guint8 *)pixels, step * window.width * sizeof (float) },
               sink->data);
}

int
acuity_exr_band_rows (int width, int planes, int chunk_height, int threads)
{
  gsize row_bytes = (gsize)width * planes * sizeof (float);
  gsize rows = MIN (MAX ((gsize)threads * chunk_height, FEWEST_ROWS), BAND_BYTES / row_bytes);

  return acuity_round_up (MAX ((int)rows, 1), chunk_height);
}

/* Subsampled channels are interpolated across bands, so such a part is all one. */
static int
rows_of_a_band (const AcuityExrPart *part, int threads)
{
  int rows = acuity_exr_band_rows (part->window.width, part->channels->num_channels,
                                   part->chunk_height, threads);

  return has_subsampling (part) ? part->window.height : MIN (rows, part->window.height);
}

static gboolean
read_part (const AcuityExr *exr, guint index, const AcuitySurface *const *sinks,
           const AcuityJob *job, GError **error)
{
  const AcuityExrPart *part = &g_array_index (exr->reader->parts, AcuityExrPart, index);
  int rows = rows_of_a_band (part, job->threads);
  Band band = { exr, part, .plane_size = (gsize)rows * part->window.width };
  gsize channels = part->channels->num_channels;

  band.planes = acuity_host_allocate ((channels + 4) * band.plane_size * sizeof (float), error);
  if (!band.planes)
    return FALSE;
  for (; band.top < part->window.height && band.failure == EXR_ERR_SUCCESS; band.top += rows)
    {
      band.height = MIN (rows, part->window.height - band.top);
      acuity_parallel (job->threads,
                       columns_of (part) * acuity_divide_up (band.height, part->chunk_height),
                       decode_chunks, &band);
      for (guint i = 0; i < exr->passes->len && band.failure == EXR_ERR_SUCCESS; i++)
        if (sinks[i] && g_array_index (exr->passes, AcuityExrPass, i).part == part->index)
          write_pass (&band, &g_array_index (exr->passes, AcuityExrPass, i),
                      band.planes + channels * band.plane_size, sinks[i]);
      acuity_job_report (job, (index + (double)(band.top + band.height) / part->window.height)
                                  / exr->reader->parts->len);
    }
  acuity_host_release (band.planes);
  return acuity_exr_check (exr->reader, band.failure, error);
}

static gboolean
is_wanted (const AcuityExr *exr, guint index, const AcuitySurface *const *sinks)
{
  int part = g_array_index (exr->reader->parts, AcuityExrPart, index).index;

  for (guint i = 0; i < exr->passes->len; i++)
    if (sinks[i] && g_array_index (exr->passes, AcuityExrPass, i).part == part)
      return TRUE;
  return FALSE;
}

gboolean
acuity_exr_read (const AcuityExr *exr, const AcuitySurface *const *sinks, const AcuityJob *job,
                 GError **error)
{
  for (guint i = 0; i < exr->reader->parts->len; i++)
    if (is_wanted (exr, i, sinks) && !read_part (exr, i, sinks, job, error))
      return FALSE;
  return TRUE;
}
