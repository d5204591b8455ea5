/* A file's headers, and the checks that come before any memory is spent on it. */
#include "core/error.h"
#include "core/lib/exr/exr-private.h"

/* Called on the decoding threads too, and while the library holds its lock. */
static void
keep_complaint (exr_const_context_t context, exr_result_t result, const char *message)
{
  gpointer reader = NULL;
  char *copy = g_utf8_make_valid (message, -1);

  exr_get_user_data (context, &reader);
  if (!reader
      || !g_atomic_pointer_compare_and_exchange (&((AcuityExrReader *)reader)->complaint, NULL,
                                                 copy))
    g_free (copy);
}

gboolean
acuity_exr_check (const AcuityExrReader *reader, exr_result_t result, GError **error)
{
  const char *complaint = reader->complaint;

  return result == EXR_ERR_SUCCESS
         || acuity_refuse (error, _ ("It is cut short or damaged (%s)."),
                           complaint ? complaint : exr_get_default_error_message (result));
}

exr_result_t
acuity_exr_find_chunk (const AcuityExrReader *reader, const AcuityExrPart *part, int column,
                       int row, exr_chunk_info_t *chunk)
{
  if (part->is_tiled)
    return exr_read_tile_chunk_info (reader->context, part->index, column, row, 0, 0, chunk);
  return exr_read_scanline_chunk_info (reader->context, part->index,
                                       part->window.y + row * part->chunk_height, chunk);
}

static gboolean
to_rect (exr_attr_box2i_t box, AcuityRect *rect, GError **error)
{
  gint64 width = (gint64)box.max.x - box.min.x + 1;
  gint64 height = (gint64)box.max.y - box.min.y + 1;
  g_autofree char *size
      = g_strdup_printf ("%" G_GINT64_FORMAT " × %" G_GINT64_FORMAT, width, height);

  *rect = (AcuityRect){ box.min.x, box.min.y, (int)width, (int)height };
  return MAX (width, height) <= ACUITY_EXR_MAX_SIDE
         || acuity_refuse (error, _ ("Its size, %s pixels, is over the limit of %d a side."), size,
                           ACUITY_EXR_MAX_SIDE);
}

static void
measure_chunks (exr_const_context_t context, AcuityExrPart *part)
{
  part->chunk_width = part->window.width;
  if (part->is_tiled)
    exr_get_tile_sizes (context, part->index, 0, 0, &part->chunk_width, &part->chunk_height);
  else
    exr_get_scanlines_per_chunk (context, part->index, &part->chunk_height);
}

/* `all` grows to hold every part's data window. */
static gboolean
list_parts (AcuityExr *exr, exr_attr_box2i_t *all, GError **error)
{
  exr_const_context_t context = exr->reader->context;
  gboolean has_views = acuity_exr_parts_have_views (context);
  int count = 0;

  exr_get_count (context, &count);
  for (int i = 0; i < count; i++)
    {
      AcuityExrPart part = { i, .name = "" };
      exr_storage_t storage;
      exr_attr_box2i_t box;

      exr_get_storage (context, i, &storage);
      if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        {
          exr->deep_parts++;
          continue;
        }
      part.is_tiled = storage == EXR_STORAGE_TILED;
      if (!acuity_exr_check (exr->reader, exr_get_data_window (context, i, &box), error)
          || !acuity_exr_check (exr->reader, exr_get_channels (context, i, &part.channels), error)
          || (count > 1
              && !acuity_exr_check (exr->reader, exr_get_name (context, i, &part.name), error))
          || !to_rect (box, &part.window, error))
        return FALSE;
      measure_chunks (context, &part);
      g_array_append_val (exr->reader->parts, part);
      acuity_exr_add_passes (context, &part, has_views, exr->passes);
      if (exr->passes->len > ACUITY_EXR_MAX_PASSES)
        return acuity_refuse (error, _ ("It has more than the limit of %d passes."),
                              ACUITY_EXR_MAX_PASSES);
      *all = (exr_attr_box2i_t){
        { .x = MIN (all->min.x, box.min.x), .y = MIN (all->min.y, box.min.y) },
        { .x = MAX (all->max.x, box.max.x), .y = MAX (all->max.y, box.max.y) }
      };
    }
  return exr->passes->len > 0
         || acuity_refuse (
             error, exr->deep_parts
                        ? _ ("It holds deep data, with many samples a pixel. Flatten it first.")
                        : _ ("It has no channels."));
}

static gboolean
place_window (AcuityExr *exr, exr_attr_box2i_t all, GError **error)
{
  const gint64 reach = (gint64)4 * ACUITY_EXR_MAX_SIDE;
  exr_attr_box2i_t box;
  AcuityRect display;
  AcuityRect data;

  if (!acuity_exr_check (exr->reader, exr_get_display_window (exr->reader->context, 0, &box), error)
      || !to_rect (box, &display, error) || !to_rect (all, &data, error))
    return FALSE;
  if (ABS ((gint64)data.x - display.x) > reach || ABS ((gint64)data.y - display.y) > reach)
    return acuity_refuse (error, _ ("Its pixels lie over %d pixels away from its frame."),
                          (int)reach);
  if ((gint64)data.width * data.height * exr->passes->len > ACUITY_EXR_MAX_PIXELS)
    return acuity_refuse (
        error,
        _ ("Its size, %d × %d pixels in %u passes, is over the limit of %d megapixels in all."),
        data.width, data.height, exr->passes->len, (int)(ACUITY_EXR_MAX_PIXELS / 1000000));
  exr->width = display.width;
  exr->height = display.height;
  exr->window = (AcuityRect){ data.x - display.x, data.y - display.y, data.width, data.height };
  exr->reader->left = data.x;
  exr->reader->top = data.y;
  exr->reader->frame_x = display.x;
  exr->reader->frame_y = display.y;
  for (guint i = 0; i < exr->passes->len; i++)
    {
      g_array_index (exr->passes, AcuityExrPass, i).window.x -= display.x;
      g_array_index (exr->passes, AcuityExrPass, i).window.y -= display.y;
    }
  return TRUE;
}

static gboolean
check_chunks (const AcuityExrReader *reader, const AcuityExrPart *part, GError **error)
{
  exr_chunk_info_t chunk;

  if (part->chunk_width <= 0 || part->chunk_height <= 0)
    return acuity_exr_check (reader, EXR_ERR_INVALID_ATTR, error);
  for (int row = 0; row < acuity_divide_up (part->window.height, part->chunk_height); row++)
    for (int column = 0; column < acuity_divide_up (part->window.width, part->chunk_width);
         column++)
      if (!acuity_exr_check (reader, acuity_exr_find_chunk (reader, part, column, row, &chunk),
                             error))
        return FALSE;
  return TRUE;
}

static void
pass_clear (gpointer pass)
{
  g_free (((AcuityExrPass *)pass)->name);
}

static int64_t
read_recalled (exr_const_context_t context, void *reader, void *to, uint64_t size, uint64_t offset,
               exr_stream_error_func_ptr_t complain)
{
  gsize length;
  const char *bytes = g_bytes_get_data (((AcuityExrReader *)reader)->recalled, &length);

  if (offset >= length)
    return 0;
  size = MIN (size, length - offset);
  memcpy (to, bytes + offset, size);
  return (int64_t)size;
}

/* With no `path`, the header is all that there is. */
static AcuityExr *
exr_new (const char *path, GBytes *header, GError **error)
{
  g_autoptr (AcuityExr) exr = g_new0 (AcuityExr, 1);
  AcuityExrReader *reader = exr->reader = g_new0 (AcuityExrReader, 1);
  exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
  exr_attr_box2i_t all = { { .x = G_MAXINT, .y = G_MAXINT }, { .x = G_MININT, .y = G_MININT } };
  float aspect = 1;
  int color_part;

  reader->parts = g_array_new (FALSE, FALSE, sizeof (AcuityExrPart));
  exr->header = g_bytes_ref (header);
  exr->passes = g_array_new (FALSE, FALSE, sizeof (AcuityExrPass));
  g_array_set_clear_func (exr->passes, pass_clear);
  reader->recalled = path ? NULL : header;
  setup.read_fn = path ? NULL : read_recalled;
  setup.error_handler_fn = keep_complaint;
  setup.user_data = reader;
  if (!acuity_exr_check (reader, exr_start_read (&reader->context, path ? path : "-", &setup),
                         error)
      || !list_parts (exr, &all, error) || !place_window (exr, all, error))
    return NULL;
  for (guint i = 0; path && i < reader->parts->len; i++)
    if (!check_chunks (reader, &g_array_index (reader->parts, AcuityExrPart, i), error))
      return NULL;
  acuity_exr_sort_passes (exr->passes);
  color_part = g_array_index (exr->passes, AcuityExrPass, 0).part;
  exr->is_rec_709 = acuity_exr_read_primaries (reader->context, color_part, &exr->primaries);
  exr_get_pixel_aspect_ratio (reader->context, color_part, &aspect);
  exr->pixel_aspect = aspect;
  /* The library also complains of what it could mend. */
  g_clear_pointer (&reader->complaint, g_free);
  return g_steal_pointer (&exr);
}

AcuityExr *
acuity_exr_open (const char *path, GError **error)
{
  g_autoptr (GBytes) header = acuity_exr_read_header (path, error);

  return header ? exr_new (path, header, error) : NULL;
}

AcuityExr *
acuity_exr_recall (GBytes *header, GError **error)
{
  return exr_new (NULL, header, error);
}

const char **
acuity_exr_list_names (const AcuityExr *exr)
{
  const char **names = g_new0 (const char *, exr->passes->len + 1);

  for (guint i = 0; i < exr->passes->len; i++)
    names[i] = g_array_index (exr->passes, AcuityExrPass, i).name;
  return names;
}

void
acuity_exr_close (AcuityExr *exr)
{
  if (exr->reader->context)
    exr_finish (&exr->reader->context);
  g_array_unref (exr->reader->parts);
  g_free (exr->reader->complaint);
  g_free (exr->reader);
  g_array_unref (exr->passes);
  g_bytes_unref (exr->header);
  g_free (exr);
}
