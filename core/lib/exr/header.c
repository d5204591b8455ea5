/* The library neither hands out a header's bytes nor says which compression it does not know. A
 * header is a list of attributes, each a name, a type, a size and a value, up to an empty name. */
#include "core/error.h"
#include "core/lib/exr/exr-private.h"

#define MAGIC "\x76\x2f\x31\x01"
#define MULTIPART_FLAG 0x1000

typedef struct
{
  const char *at, *end;
} Cursor;

static gboolean
skip (Cursor *cursor, gsize size)
{
  gboolean fits = size <= (gsize)(cursor->end - cursor->at);

  cursor->at = fits ? cursor->at + size : cursor->end;
  return fits;
}

/* These two give "" and 0 from the end of the file on. */
static const char *
take_text (Cursor *cursor)
{
  const char *text = cursor->at;

  return skip (cursor, strnlen (text, cursor->end - text) + 1) ? text : "";
}

static guint32
take_number (Cursor *cursor)
{
  const char *bytes = cursor->at;
  guint32 number = 0;

  if (skip (cursor, sizeof number))
    memcpy (&number, bytes, sizeof number);
  return GUINT32_FROM_LE (number);
}

static gboolean
check_compression (guint8 code, GError **error)
{
  static const char *const newer[]
      = { [10] = "HTJ2K256", [11] = "HTJ2K32", [12] = "LJ2K", [13] = "ZSTD" };
  g_autofree char *number = g_strdup_printf ("%d", code);

  return code < EXR_COMPRESSION_LAST_TYPE
         || acuity_refuse (error,
                           _ ("Its compression, %s, is newer than Acuity's OpenEXR %d.%d. Save it "
                              "with another, such as ZIP or DWAA."),
                           code < G_N_ELEMENTS (newer) && newer[code] ? newer[code] : number,
                           OPENEXR_VERSION_MAJOR, OPENEXR_VERSION_MINOR);
}

/* A header that is cut short is left for the library to refuse. */
static gboolean
pass_part (Cursor *cursor, GError **error)
{
  for (const char *name = take_text (cursor); *name; name = take_text (cursor))
    {
      const char *type = take_text (cursor);
      guint32 size = take_number (cursor);
      const char *value = cursor->at;

      if (skip (cursor, size) && size == 1 && g_str_equal (name, "compression")
          && g_str_equal (type, name) && !check_compression (*value, error))
        return FALSE;
    }
  return TRUE;
}

/* The library's own words for these two faults would not help a user. */
static gboolean
check_kind (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = NULL;
  char magic[4] = { 0 };

  /* A pipe would keep us waiting. */
  if (g_file_query_file_type (file, G_FILE_QUERY_INFO_NONE, NULL) == G_FILE_TYPE_SPECIAL)
    return acuity_refuse (error, _ ("It is not an OpenEXR file."));
  stream = g_file_read (file, NULL, error);
  if (!stream
      || !g_input_stream_read_all (G_INPUT_STREAM (stream), magic, sizeof magic, NULL, NULL, error))
    return FALSE;
  return memcmp (magic, MAGIC, sizeof magic) == 0
         || acuity_refuse (error, _ ("It is not an OpenEXR file."));
}

GBytes *
acuity_exr_read_header (const char *path, GError **error)
{
  g_autoptr (GMappedFile) file
      = check_kind (path, error) ? g_mapped_file_new (path, FALSE, error) : NULL;
  const char *start;
  Cursor cursor;
  gboolean is_multipart;

  if (!file)
    return NULL;
  start = g_mapped_file_get_contents (file);
  cursor = (Cursor){ start, start + g_mapped_file_get_length (file) };
  skip (&cursor, strlen (MAGIC));
  is_multipart = (take_number (&cursor) & MULTIPART_FLAG) != 0;
  do
    if (!pass_part (&cursor, error))
      return NULL;
  while (is_multipart && cursor.at < cursor.end && *cursor.at);
  skip (&cursor, is_multipart);
  /* In a damaged file, a size may have led to the end of many gigabytes. */
  return g_bytes_new (start, cursor.at < cursor.end ? cursor.at - start : 0);
}
