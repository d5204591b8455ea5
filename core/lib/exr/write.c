/* Chunks are compressed on all threads, a band of them at a time, and then written in order. */
#include "core/error.h"
#include "core/lib/exr/exr.h"
#include "core/parallel.h"

#include <errno.h>
#include <openexr.h>

#define CHUNK_ROWS 16 /* As ZIP has them. */
#define CHUNKS_A_THREAD 4

typedef struct
{
  exr_encode_pipeline_t pipeline;
  exr_result_t result;
} Chunk;

typedef struct
{
  const AcuityExrPicture *picture;
  exr_context_t context;
  AcuityPixels band;
  int top; /* Of the band, in the file's coordinates. */
  Chunk *chunks;
} Writer;

static void
ignore_complaint (exr_const_context_t context, exr_result_t result, const char *message)
{
}

static exr_result_t
write_header (exr_context_t context, const AcuityExrPicture *picture)
{
  const AcuityRect window = picture->window;
  const exr_attr_box2i_t display = { .max = { .x = picture->width - 1, .y = picture->height - 1 } };
  const exr_attr_box2i_t data
      = { { .x = window.x, .y = window.y },
          { .x = window.x + window.width - 1, .y = window.y + window.height - 1 } };
  const char *const names[] = { "R", "G", "B", "A" };
  int part = 0;
  exr_result_t result = exr_add_part (context, NULL, EXR_STORAGE_SCANLINE, &part);

  if (result == EXR_ERR_SUCCESS)
    result = exr_initialize_required_attr (context, part, &display, &data, 1,
                                           &(exr_attr_v2f_t){ .x = 0, .y = 0 }, 1,
                                           EXR_LINEORDER_INCREASING_Y, EXR_COMPRESSION_ZIP);
  for (int i = 0; result == EXR_ERR_SUCCESS && i < 3 + (picture->source->pixel_bytes > 12); i++)
    result = exr_add_channel (context, part, names[i], EXR_PIXEL_FLOAT,
                              EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
  if (result == EXR_ERR_SUCCESS && picture->primaries)
    {
      const double (*xy)[2] = picture->primaries->xy;

      result = exr_attr_set_chromaticities (
          context, part, "chromaticities",
          &(exr_attr_chromaticities_t){ (float)xy[0][0], (float)xy[0][1], (float)xy[1][0],
                                        (float)xy[1][1], (float)xy[2][0], (float)xy[2][1],
                                        (float)xy[3][0], (float)xy[3][1] });
    }
  return result == EXR_ERR_SUCCESS ? exr_write_header (context) : result;
}

static exr_result_t
do_nothing (exr_encode_pipeline_t *pipeline)
{
  return EXR_ERR_SUCCESS;
}

static exr_result_t
compress (const Writer *writer, int index)
{
  exr_encode_pipeline_t *pipeline = &writer->chunks[index].pipeline;
  exr_chunk_info_t info;
  exr_result_t result
      = exr_write_scanline_chunk_info (writer->context, 0, writer->top + index * CHUNK_ROWS, &info);

  if (result == EXR_ERR_SUCCESS)
    result = exr_encoding_initialize (writer->context, 0, &info, pipeline);
  if (result != EXR_ERR_SUCCESS)
    return result;
  for (int i = 0; i < pipeline->channel_count; i++)
    {
      exr_coding_channel_info_t *channel = &pipeline->channels[i];

      /* The file has them by name, which is the reverse of our order. */
      channel->encode_from_ptr = writer->band.data + writer->band.stride * index * CHUNK_ROWS
                                 + (pipeline->channel_count - 1 - i) * sizeof (float);
      channel->user_pixel_stride = writer->picture->source->pixel_bytes;
      channel->user_line_stride = (int)writer->band.stride;
    }
  result = exr_encoding_choose_default_routines (writer->context, 0, pipeline);
  pipeline->yield_until_ready_fn = pipeline->write_fn = do_nothing;
  return result == EXR_ERR_SUCCESS ? exr_encoding_run (writer->context, 0, pipeline) : result;
}

static void
compress_range (int start, int end, gpointer data)
{
  const Writer *writer = data;

  for (int i = start; i < end; i++)
    {
      writer->chunks[i] = (Chunk){ EXR_ENCODE_PIPELINE_INITIALIZER };
      writer->chunks[i].result = compress (writer, i);
    }
}

static exr_result_t
write_band (Writer *writer, int rows, int threads)
{
  int count = acuity_divide_up (rows, CHUNK_ROWS);
  exr_result_t result = EXR_ERR_SUCCESS;

  acuity_parallel (threads, count, compress_range, writer);
  for (Chunk *chunk = writer->chunks; chunk < writer->chunks + count; chunk++)
    {
      if (result == EXR_ERR_SUCCESS)
        result = chunk->result;
      if (result == EXR_ERR_SUCCESS)
        result = exr_write_scanline_chunk (writer->context, 0, chunk->pipeline.chunk.start_y,
                                           chunk->pipeline.compressed_buffer,
                                           chunk->pipeline.compressed_bytes);
      exr_encoding_destroy (writer->context, &chunk->pipeline);
    }
  return result;
}

gboolean
acuity_exr_write (const char *path, const AcuityExrPicture *picture, int threads, GError **error)
{
  const AcuitySurface *source = picture->source;
  const int band_rows = threads * CHUNKS_A_THREAD * CHUNK_ROWS;
  const gsize stride = (gsize)source->width * source->pixel_bytes;
  g_autofree guint8 *band = g_malloc_n (MIN (band_rows, source->height), stride);
  g_autofree Chunk *chunks = g_new (Chunk, (gsize)threads * CHUNKS_A_THREAD);
  Writer writer = { picture, NULL, { band, stride }, .chunks = chunks };
  exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
  exr_result_t result;
  exr_result_t closing;
  int cause;

  setup.error_handler_fn = ignore_complaint;
  result = exr_start_write (&writer.context, path, EXR_WRITE_FILE_DIRECTLY, &setup);
  if (result == EXR_ERR_SUCCESS)
    result = write_header (writer.context, picture);
  for (int y = 0; result == EXR_ERR_SUCCESS && y < source->height; y += band_rows)
    {
      AcuityRect rows = { 0, y, source->width, MIN (band_rows, source->height - y) };

      acuity_surface_read_padded (source, rows, ACUITY_PAD_NONE, writer.band);
      writer.top = picture->window.y + y;
      result = write_band (&writer, rows.height, threads);
    }
  cause = errno;
  closing = exr_finish (&writer.context);
  if (result == EXR_ERR_WRITE_IO || result == EXR_ERR_FILE_ACCESS)
    return acuity_refuse (error, "%s", g_strerror (cause));
  result = result == EXR_ERR_SUCCESS ? closing : result;
  return result == EXR_ERR_SUCCESS
         || acuity_refuse (error, "%s", exr_get_default_error_message (result));
}
