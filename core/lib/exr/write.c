/* Chunks are made on all threads, a band of them at a time, and then written in order. A part that
 * keeps all its passes is copied without being decoded, and so loses nothing to any compression. */
#include "core/error.h"
#include "core/lane.h"
#include "core/lib/exr/outline.h"
#include "core/parallel.h"

#include <errno.h>
#include <half.h>
#include <unistd.h>

/* More than PIZ's bitmap and Huffman table can take. */
#define TABLE_BYTES ((gsize)128 << 10)
/* The format's 255, less a channel's ending. */
#define LONGEST_NAME 253

typedef struct Writer Writer;

typedef struct
{
  const Writer *writer;
  int column, row;
  exr_decode_pipeline_t decoder; /* Of the same chunk in `like`, if any channel is copied. */
  exr_encode_pipeline_t encoder;
  exr_result_t result;
  gboolean is_unreadable;
} Chunk;

struct Writer
{
  const AcuityExrPicture *picture;
  const AcuityJob *job;
  int descriptor;
  exr_context_t context;
  char *complaint;        /* The library's first. */
  int cause;              /* The errno of a write that failed. */
  gboolean is_unreadable; /* The failure is that of `like`. */

  int part, parts;
  const AcuityExrOutline *outline;
  gboolean is_tiled, is_deep;

  int level_x, level_y;
  int chunk_width, chunk_height;
  AcuityExrBand band;
  Chunk *chunks;
};

/* The library complains while it holds the lock that asking it for our data would take. What it
 * says on other threads is of no use to a user. */
static _Thread_local Writer *listener;

static void
keep_complaint (exr_const_context_t context, exr_result_t result, const char *message)
{
  if (listener && !listener->complaint)
    listener->complaint = g_utf8_make_valid (message, -1);
}

/* On Windows, the library's own would share the file with no draft. */
static int64_t
write_at (exr_const_context_t context, void *data, const void *bytes, uint64_t size,
          uint64_t offset, exr_stream_error_func_ptr_t complain)
{
  Writer *writer = data;
  gssize written = lseek (writer->descriptor, (off_t)offset, SEEK_SET) < 0 ? -1 : 0;

  for (uint64_t done = 0; written >= 0 && done < size; done += written)
    written = write (writer->descriptor, (const char *)bytes + done, MIN (size - done, G_MAXINT));
  if (written >= 0)
    return (int64_t)size;
  writer->cause = errno;
  return -1;
}

static int
top_of (const Writer *writer, int row)
{
  exr_attr_box2i_t window = { 0 };

  exr_get_data_window (writer->context, writer->part, &window);
  return window.min.y + row * writer->chunk_height;
}

static exr_result_t
find_source (const Writer *writer, int column, int row, exr_chunk_info_t *info)
{
  exr_const_context_t source = writer->picture->like->reader->context;

  if (writer->is_tiled)
    return exr_read_tile_chunk_info (source, writer->outline->like, column, row, writer->level_x,
                                     writer->level_y, info);
  return exr_read_scanline_chunk_info (source, writer->outline->like, top_of (writer, row), info);
}

static exr_result_t
put_chunk (const Writer *writer, int column, int row, const void *bytes, guint64 size)
{
  if (writer->is_tiled)
    return exr_write_tile_chunk (writer->context, writer->part, column, row, writer->level_x,
                                 writer->level_y, bytes, size);
  return exr_write_scanline_chunk (writer->context, writer->part, top_of (writer, row), bytes,
                                   size);
}

/* ---- Copying ---- */

static exr_result_t
copy_chunk (Writer *writer, int column, int row)
{
  exr_const_context_t source = writer->picture->like->reader->context;
  exr_chunk_info_t info = { 0 };
  exr_result_t result = find_source (writer, column, row, &info);
  g_autofree guint8 *bytes = g_try_malloc (info.packed_size + 1);
  g_autofree guint8 *counts = g_try_malloc (info.sample_count_table_size + 1);

  if (!bytes || !counts)
    return EXR_ERR_OUT_OF_MEMORY;
  if (result == EXR_ERR_SUCCESS)
    result = writer->is_deep
                 ? exr_read_deep_chunk (source, writer->outline->like, &info, bytes, counts)
                 : exr_read_chunk (source, writer->outline->like, &info, bytes);
  writer->is_unreadable = result != EXR_ERR_SUCCESS;
  if (writer->is_unreadable)
    return result;
  if (!writer->is_deep)
    return put_chunk (writer, column, row, bytes, info.packed_size);
  if (writer->is_tiled)
    return exr_write_deep_tile_chunk (writer->context, writer->part, column, row, writer->level_x,
                                      writer->level_y, bytes, info.packed_size, info.unpacked_size,
                                      counts, info.sample_count_table_size);
  return exr_write_deep_scanline_chunk (writer->context, writer->part, top_of (writer, row), bytes,
                                        info.packed_size, info.unpacked_size, counts,
                                        info.sample_count_table_size);
}

static exr_result_t
copy_level (Writer *writer)
{
  exr_result_t result = EXR_ERR_SUCCESS;

  for (int row = 0; row < acuity_divide_up (writer->band.height, writer->chunk_height); row++)
    for (int column = 0; result == EXR_ERR_SUCCESS
                         && column < acuity_divide_up (writer->band.width, writer->chunk_width);
         column++)
      result = copy_chunk (writer, column, row);
  return result;
}

/* ---- Encoding ---- */

static guint8 *
pack_row (const AcuityExrChannel *channel, const float *from, int count, guint8 *to)
{
  for (; count > 0; count--, from += channel->x_sampling)
    if (channel->type == EXR_PIXEL_HALF)
      {
        /* A filter's overshoot must not turn a bright pixel into Inf. */
        guint16 bits = GUINT16_TO_LE (imath_float_to_half (
            isfinite (*from) ? CLAMP (*from, -(float)HALF_MAX, (float)HALF_MAX) : *from));

        to = (guint8 *)memcpy (to, &bits, sizeof bits) + sizeof bits;
      }
    else
      {
        guint32 bits = GUINT32_TO_LE (channel->type == EXR_PIXEL_FLOAT
                                          ? acuity_float_bits (*from)
                                          : (guint32)fmin (fmax (*from + 0.5, 0), G_MAXUINT32));

        to = (guint8 *)memcpy (to, &bits, sizeof bits) + sizeof bits;
      }
  return to;
}

/* A chunk has each channel's first row, then each one's second, and so on. Copied channels go from
 * one such chunk to the other as bytes. */
static exr_result_t
pack (exr_encode_pipeline_t *encoder)
{
  const Chunk *chunk = encoder->encoding_user_data;
  const Writer *writer = chunk->writer;
  const guint8 *old = chunk->decoder.unpacked_buffer;
  guint8 *to = encoder->packed_buffer;

  for (int y = 0; y < encoder->chunk.height; y++)
    for (int c = 0; c < encoder->channel_count; c++)
      {
        const AcuityExrChannel *channel
            = &g_array_index (writer->outline->channels, AcuityExrChannel, c);
        int row = chunk->row * writer->chunk_height + y;
        int width = encoder->channels[c].width;
        gsize old_bytes = old ? (gsize)width * chunk->decoder.channels[c].bytes_per_element : 0;

        if (row % channel->y_sampling != 0)
          continue;
        if (channel->layer)
          to = pack_row (channel,
                         writer->band.planes[c]
                             + (gsize)(row - writer->band.top) * writer->band.width
                             + (gsize)chunk->column * writer->chunk_width,
                         width, to);
        else if (old)
          to = (guint8 *)memcpy (to, old, old_bytes) + old_bytes;
        old = old ? old + old_bytes : NULL;
      }
  encoder->packed_bytes = to - (guint8 *)encoder->packed_buffer;
  return EXR_ERR_SUCCESS;
}

static exr_result_t
do_nothing (exr_encode_pipeline_t *encoder)
{
  return EXR_ERR_SUCCESS;
}

static gboolean
copies_a_channel (const AcuityExrOutline *outline)
{
  for (guint c = 0; c < outline->channels->len; c++)
    if (!g_array_index (outline->channels, AcuityExrChannel, c).layer)
      return TRUE;
  return FALSE;
}

static exr_result_t
decompress (Chunk *chunk)
{
  const Writer *writer = chunk->writer;
  exr_const_context_t source = writer->picture->like->reader->context;
  exr_chunk_info_t info;
  exr_result_t result = find_source (writer, chunk->column, chunk->row, &info);

  if (result == EXR_ERR_SUCCESS)
    result = exr_decoding_initialize (source, writer->outline->like, &info, &chunk->decoder);
  if (result == EXR_ERR_SUCCESS)
    result = acuity_exr_choose_routines (&chunk->decoder);
  chunk->decoder.unpack_and_convert_fn = NULL;
  return result == EXR_ERR_SUCCESS
             ? exr_decoding_run (source, writer->outline->like, &chunk->decoder)
             : result;
}

/* OpenEXRCore 3.2 clips a tile to the full size, whatever its level. */
static void
clip_to_level (const Chunk *chunk, exr_chunk_info_t *info)
{
  const Writer *writer = chunk->writer;
  guint64 pixel_bytes = info->unpacked_size / ((guint64)info->width * info->height);

  info->width = MIN (writer->chunk_width, writer->band.width - chunk->column * writer->chunk_width);
  info->height
      = MIN (writer->chunk_height, writer->band.height - chunk->row * writer->chunk_height);
  info->unpacked_size = pixel_bytes * info->width * info->height;
}

static exr_result_t
compress (Chunk *chunk)
{
  const Writer *writer = chunk->writer;
  exr_encode_pipeline_t *encoder = &chunk->encoder;
  exr_chunk_info_t info;
  exr_result_t result
      = writer->is_tiled
            ? exr_write_tile_chunk_info (writer->context, writer->part, chunk->column, chunk->row,
                                         writer->level_x, writer->level_y, &info)
            : exr_write_scanline_chunk_info (writer->context, writer->part,
                                             top_of (writer, chunk->row), &info);

  if (result == EXR_ERR_SUCCESS && writer->is_tiled)
    clip_to_level (chunk, &info);
  if (result == EXR_ERR_SUCCESS)
    result = exr_encoding_initialize (writer->context, writer->part, &info, encoder);
  if (result != EXR_ERR_SUCCESS)
    return result;
  /* The library wants these set, though only its own packing would read them. */
  for (int c = 0; c < encoder->channel_count; c++)
    encoder->channels[c].encode_from_ptr = (const guint8 *)writer->band.scratch;
  result = exr_encoding_choose_default_routines (writer->context, writer->part, encoder);
  encoder->encoding_user_data = chunk;
  encoder->convert_and_pack_fn = pack;
  encoder->yield_until_ready_fn = encoder->write_fn = do_nothing;
  /* OpenEXRCore 3.2 expects a chunk to grow no more than with ZIP. But B44 pads a lone row to four,
   * and PIZ writes its tables past the end. The library frees this. */
  encoder->compressed_alloc_size
      = 8 * MIN (info.unpacked_size, TABLE_BYTES) + 2 * info.unpacked_size + TABLE_BYTES;
  encoder->compressed_buffer = malloc (encoder->compressed_alloc_size);
  if (!encoder->compressed_buffer)
    return EXR_ERR_OUT_OF_MEMORY;
  return result == EXR_ERR_SUCCESS ? exr_encoding_run (writer->context, writer->part, encoder)
                                   : result;
}

static void
make_chunks (int start, int end, gpointer data)
{
  const Writer *writer = data;

  for (Chunk *chunk = writer->chunks + start; chunk < writer->chunks + end; chunk++)
    {
      if (copies_a_channel (writer->outline))
        chunk->result = decompress (chunk);
      chunk->is_unreadable = chunk->result != EXR_ERR_SUCCESS;
      if (!chunk->is_unreadable)
        chunk->result = compress (chunk);
      if (chunk->decoder.context)
        exr_decoding_destroy (chunk->decoder.context, &chunk->decoder);
    }
}

/* Readers take a chunk that has not shrunk for one that is stored as it is. */
static exr_result_t
put_encoded (Writer *writer, const Chunk *chunk)
{
  const exr_encode_pipeline_t *encoder = &chunk->encoder;

  writer->is_unreadable = chunk->is_unreadable;
  if (chunk->result != EXR_ERR_SUCCESS)
    return chunk->result;
  return put_chunk (writer, chunk->column, chunk->row,
                    encoder->compressed_bytes < encoder->packed_bytes ? encoder->compressed_buffer
                                                                      : encoder->packed_buffer,
                    MIN (encoder->compressed_bytes, encoder->packed_bytes));
}

/* A few chunks for each thread at a time, since each has large buffers. */
static exr_result_t
encode_band (Writer *writer)
{
  const int columns = acuity_divide_up (writer->band.width, writer->chunk_width);
  const int total = columns * acuity_divide_up (writer->band.rows, writer->chunk_height);
  const int most = writer->job->threads * 4;
  g_autofree Chunk *chunks = writer->chunks = g_new (Chunk, most);
  exr_result_t result = EXR_ERR_SUCCESS;

  acuity_exr_fill_band (writer->picture, writer->outline, &writer->band);
  for (int first = 0; first < total && result == EXR_ERR_SUCCESS; first += most)
    {
      int count = MIN (most, total - first);

      for (int i = 0; i < count; i++)
        chunks[i] = (Chunk){ writer, (first + i) % columns,
                             writer->band.top / writer->chunk_height + (first + i) / columns,
                             EXR_DECODE_PIPELINE_INITIALIZER, EXR_ENCODE_PIPELINE_INITIALIZER };
      acuity_parallel (writer->job->threads, count, make_chunks, writer);
      for (int i = 0; i < count; i++)
        {
          if (result == EXR_ERR_SUCCESS)
            result = put_encoded (writer, &chunks[i]);
          exr_encoding_destroy (writer->context, &chunks[i].encoder);
        }
    }
  writer->chunks = NULL;
  return result;
}

static exr_result_t
encode_level (Writer *writer)
{
  const GArray *channels = writer->outline->channels;
  AcuityExrBand *band = &writer->band;
  const int rows = MIN (acuity_exr_band_rows (band->width, (int)channels->len, writer->chunk_height,
                                              writer->job->threads),
                        band->height);
  const gsize plane_size = (gsize)rows * writer->outline->window.width;
  g_autofree float **planes = band->planes = g_new0 (float *, channels->len);
  exr_result_t result = EXR_ERR_SUCCESS;
  gsize used = 4;

  for (guint c = 0; c < channels->len; c++)
    used += g_array_index (channels, AcuityExrChannel, c).layer != NULL;
  band->scratch = acuity_host_allocate (used * plane_size * sizeof (float), NULL);
  if (!band->scratch)
    result = EXR_ERR_OUT_OF_MEMORY;
  for (guint c = 0; band->scratch && c < channels->len; c++)
    if (g_array_index (channels, AcuityExrChannel, c).layer)
      planes[c] = band->scratch + --used * plane_size;
  for (band->top = 0; band->top < band->height && result == EXR_ERR_SUCCESS; band->top += rows)
    {
      band->rows = MIN (rows, band->height - band->top);
      result = encode_band (writer);
      if (writer->level_x + writer->level_y == 0)
        acuity_job_report (writer->job,
                           (writer->part + (double)band->top / band->height) / writer->parts);
    }
  g_clear_pointer (&band->scratch, acuity_host_release);
  band->planes = NULL;
  return result;
}

/* ---- Parts ---- */

static exr_result_t
write_level (Writer *writer)
{
  AcuityExrBand *band = &writer->band;
  exr_attr_box2i_t window = { 0 };
  exr_result_t result = exr_get_data_window (writer->context, writer->part, &window);

  writer->chunk_width = band->width = window.max.x - window.min.x + 1;
  band->height = window.max.y - window.min.y + 1;
  if (result == EXR_ERR_SUCCESS && writer->is_tiled)
    result = exr_get_level_sizes (writer->context, writer->part, writer->level_x, writer->level_y,
                                  &band->width, &band->height);
  if (result == EXR_ERR_SUCCESS)
    result
        = writer->is_tiled
              ? exr_get_tile_sizes (writer->context, writer->part, writer->level_x, writer->level_y,
                                    &writer->chunk_width, &writer->chunk_height)
              : exr_get_scanlines_per_chunk (writer->context, writer->part, &writer->chunk_height);
  if (result != EXR_ERR_SUCCESS)
    return result;
  return writer->outline->channels->len > 0 ? encode_level (writer) : copy_level (writer);
}

static exr_result_t
write_part (Writer *writer)
{
  exr_storage_t storage = EXR_STORAGE_SCANLINE;
  exr_result_t result = exr_get_storage (writer->context, writer->part, &storage);
  exr_tile_level_mode_t mode = EXR_TILE_ONE_LEVEL;
  int across = 1;
  int down = 1;

  writer->is_tiled = storage == EXR_STORAGE_TILED || storage == EXR_STORAGE_DEEP_TILED;
  writer->is_deep = storage == EXR_STORAGE_DEEP_SCANLINE || storage == EXR_STORAGE_DEEP_TILED;
  if (writer->is_tiled)
    {
      exr_get_tile_descriptor (writer->context, writer->part, NULL, NULL, &mode, NULL);
      result = exr_get_tile_levels (writer->context, writer->part, &across, &down);
    }
  for (writer->level_y = 0; writer->level_y < down; writer->level_y++)
    for (writer->level_x = 0; writer->level_x < across; writer->level_x++)
      if (result == EXR_ERR_SUCCESS
          && (mode == EXR_TILE_RIPMAP_LEVELS || writer->level_x == writer->level_y))
        result = write_level (writer);
  return result;
}

static gboolean
check (const Writer *writer, exr_result_t result, GError **error)
{
  if (result == EXR_ERR_SUCCESS)
    return TRUE;
  if (writer->is_unreadable)
    return acuity_exr_check (writer->picture->like->reader, result, error);
  if (writer->cause != 0)
    return acuity_refuse (error, "%s", g_strerror (writer->cause));
  return acuity_refuse (
      error, "%s", writer->complaint ? writer->complaint : exr_get_default_error_message (result));
}

static gboolean
check_names (const AcuityExrPicture *picture, GError **error)
{
  for (const AcuityExrLayer *layer = picture->layers; layer < picture->layers + picture->n_layers;
       layer++)
    if (layer->pass < 0 && strlen (layer->name) > LONGEST_NAME)
      return acuity_refuse (error, _ ("The name \"%s\" is too long; the limit is %d bytes."),
                            layer->name, LONGEST_NAME);
  return TRUE;
}

gboolean
acuity_exr_write (FILE *stream, const AcuityExrPicture *picture, const AcuityJob *job,
                  GError **error)
{
  g_autoptr (GArray) outlines = acuity_exr_outline (picture);
  Writer writer = { picture, job, fileno (stream), .parts = (int)outlines->len };
  exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
  exr_result_t result;
  exr_result_t closing;
  gboolean ok;

  if (!check_names (picture, error))
    return FALSE;
  setup.error_handler_fn = keep_complaint;
  setup.write_fn = write_at;
  setup.user_data = &writer;
  listener = &writer;
  result = exr_start_write (&writer.context, "-", EXR_WRITE_FILE_DIRECTLY, &setup);
  if (result == EXR_ERR_SUCCESS)
    result = acuity_exr_write_header (writer.context, picture, outlines);
  for (; result == EXR_ERR_SUCCESS && writer.part < writer.parts; writer.part++)
    {
      writer.outline = &g_array_index (outlines, AcuityExrOutline, writer.part);
      result = write_part (&writer);
    }
  closing = exr_finish (&writer.context);
  listener = NULL;
  ok = check (&writer, result == EXR_ERR_SUCCESS ? closing : result, error);
  g_free (writer.complaint);
  return ok;
}
