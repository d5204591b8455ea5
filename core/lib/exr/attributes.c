/* The header of a file that is written: what its outline says, and all else as `like` has it. */
#include "core/lib/exr/outline.h"

/* Each call is skipped after a failure. */
#define THEN(call) (result = result == EXR_ERR_SUCCESS ? (call) : result)

static exr_result_t
set_layout (exr_context_t context, int part, const AcuityExrPicture *picture,
            const AcuityExrOutline *outline)
{
  exr_attr_box2i_t data = acuity_exr_box_of (picture, outline->window);
  exr_attr_box2i_t display
      = acuity_exr_box_of (picture, (AcuityRect){ 0, 0, picture->width, picture->height });
  exr_result_t result = exr_set_data_window (context, part, &data);

  THEN (exr_set_display_window (context, part, &display));
  for (guint c = 0; c < outline->channels->len; c++)
    {
      const AcuityExrChannel *channel = &g_array_index (outline->channels, AcuityExrChannel, c);

      THEN (exr_add_channel (context, part, channel->name, channel->type, channel->treatment,
                             channel->x_sampling, channel->y_sampling));
    }
  return result;
}

static exr_result_t
add_plain_part (exr_context_t context, const AcuityExrPicture *picture,
                const AcuityExrOutline *outline)
{
  int part = 0;
  exr_result_t result = exr_add_part (context, NULL, EXR_STORAGE_SCANLINE, &part);

  THEN (exr_initialize_required_attr_simple (context, part, 1, 1, EXR_COMPRESSION_ZIP));
  THEN (set_layout (context, part, picture, outline));
  if (picture->primaries && picture->primaries->are_stated)
    {
      const double (*xy)[2] = picture->primaries->xy;

      THEN (exr_attr_set_chromaticities (
          context, part, "chromaticities",
          (&(exr_attr_chromaticities_t){ (float)xy[0][0], (float)xy[0][1], (float)xy[1][0],
                                         (float)xy[1][1], (float)xy[2][0], (float)xy[2][1],
                                         (float)xy[3][0], (float)xy[3][1] })));
    }
  return result;
}

/* The library cannot copy those of a type that it does not know, such as an ID manifest. */
static exr_result_t
copy_opaque (exr_context_t context, int part, exr_const_context_t source, int like)
{
  int count = 0;
  exr_result_t result = exr_get_attribute_count (source, like, &count);

  for (int i = 0; i < count; i++)
    {
      const exr_attribute_t *own = NULL;

      THEN (exr_get_attribute_by_index (source, like, EXR_ATTR_LIST_FILE_ORDER, i, &own));
      if (own && own->type == EXR_ATTR_OPAQUE)
        THEN (exr_attr_set_user (context, part, own->name, own->type_name, own->opaque->size,
                                 own->opaque->packed_data));
    }
  return result;
}

/* A crop changes this, and the library counts anew only in a file of several parts. */
static int
count_chunks (exr_const_context_t context, int part, exr_const_context_t source,
              const AcuityExrOutline *outline)
{
  exr_tile_level_mode_t mode;
  guint32 tile[2];
  int levels[2] = { 0 };
  int rows = 1;
  int count = 0;

  if (exr_get_scanlines_per_chunk (source, outline->like, &rows) == EXR_ERR_SUCCESS
      || exr_get_tile_descriptor (context, part, &tile[0], &tile[1], &mode, NULL)
             != EXR_ERR_SUCCESS)
    return acuity_divide_up (outline->window.height, rows);
  exr_get_tile_levels (context, part, &levels[0], &levels[1]);
  for (int y = 0, width, height; y < levels[1]; y++)
    for (int x = 0; x < levels[0]; x++)
      if ((mode == EXR_TILE_RIPMAP_LEVELS || x == y)
          && exr_get_level_sizes (context, part, x, y, &width, &height) == EXR_ERR_SUCCESS)
        count += (int)(((width - 1) / tile[0] + 1) * ((height - 1) / tile[1] + 1));
  return count;
}

static exr_result_t
add_part_like (exr_context_t context, const AcuityExrPicture *picture,
               const AcuityExrOutline *outline)
{
  exr_const_context_t source = picture->like->reader->context;
  exr_storage_t storage = EXR_STORAGE_SCANLINE;
  exr_result_t result = exr_get_storage (source, outline->like, &storage);
  exr_lineorder_t order = EXR_LINEORDER_INCREASING_Y;
  float level;
  int count;
  int part = 0;

  THEN (exr_add_part (context, outline->name, storage, &part));
  if (outline->channels->len > 0)
    THEN (set_layout (context, part, picture, outline));
  /* The library stores chunks only from the top down, and other readers rely on this attribute. */
  THEN (exr_get_lineorder (source, outline->like, &order));
  if (order == EXR_LINEORDER_DECREASING_Y)
    THEN (exr_set_lineorder (context, part, EXR_LINEORDER_INCREASING_Y));
  THEN (copy_opaque (context, part, source, outline->like));
  THEN (exr_copy_unset_attributes (context, part, source, outline->like));
  if (outline->channels->len > 0
      && exr_attr_get_int (source, outline->like, "chunkCount", &count) == EXR_ERR_SUCCESS)
    THEN (exr_set_chunk_count (context, part, count_chunks (context, part, source, outline)));
  if (exr_attr_get_float (source, outline->like, "dwaCompressionLevel", &level) == EXR_ERR_SUCCESS
      && level > 0)
    THEN (exr_set_dwa_compression_level (context, part, MIN (level, 100)));
  return result;
}

exr_result_t
acuity_exr_write_header (exr_context_t context, const AcuityExrPicture *picture,
                         const GArray *outlines)
{
  exr_result_t result = exr_set_longname_support (context, TRUE);

  for (guint i = 0; i < outlines->len; i++)
    THEN ((picture->like ? add_part_like : add_plain_part) (
        context, picture, &g_array_index (outlines, AcuityExrOutline, i)));
  return THEN (exr_write_header (context));
}
