/* TIFF, and the Exif and MPF data in a JPEG, which have its structure. */
#include "plugin/batch/formats/inspect.h"

#define MAX_DIRECTORIES 65535 /* As many as GIMP reads. */

enum
{
  SUBFILE_TYPE = 254,
  WIDTH = 256,
  HEIGHT = 257,
  BITS = 258,
  COMPRESSION = 259,
  PHOTOMETRIC = 262,
  DESCRIPTION = 270,
  STRIP_OFFSETS = 273,
  ORIENTATION = 274,
  SAMPLES = 277,
  STRIP_SIZES = 279,
  TILE_OFFSETS = 324,
  TILE_SIZES = 325,
  EXTRA_SAMPLES = 338,
  SAMPLE_FORMAT = 339,
  THUMBNAIL_OFFSET = 513,
  THUMBNAIL_SIZE = 514,
  XMP = 700,
  EXIF_DIRECTORY = 34665,
  PROFILE = 34675,
  PHOTOSHOP_LAYERS = 37724,
  EXIF_WIDTH = 40962,
  EXIF_HEIGHT = 40963,
  MPF_ENTRIES = 45058,
  SKETCHBOOK_LAYERS = 50784,
};

typedef struct
{
  AcuityReader *in;
  int word; /* The size of an offset. */
  guint64 entries, count;
} Directory;

typedef struct
{
  guint64 at, count;
  int size;
} Field;

/* ---- Directories ---- */

/* Leaves the reader at the offset of the first directory. */
static gboolean
read_header (AcuityReader *in, Directory *directory)
{
  guint64 version;

  if (!ACUITY_HAS (in, 0, "II") && !ACUITY_HAS (in, 0, "MM"))
    return FALSE;
  in->is_little_endian = in->bytes[0] == 'I';
  version = acuity_take_at (in, 2, 2);
  *directory = (Directory){ in, version == 43 ? 8 : 4 };
  acuity_seek (in, directory->word);
  return version == 42 || version == 43;
}

static guint64
entry_at (const Directory *directory, guint64 index)
{
  return directory->entries + index * (4 + 2 * directory->word);
}

static gboolean
enter (Directory *directory, guint64 offset)
{
  if (offset == 0)
    return FALSE;
  directory->count = acuity_take_at (directory->in, offset, directory->word == 8 ? 8 : 2);
  directory->count = MIN (directory->count, G_MAXUINT16);
  directory->entries = directory->in->at;
  acuity_seek (directory->in, entry_at (directory, directory->count));
  return !directory->in->is_cut;
}

static guint64
next_offset (const Directory *directory)
{
  return acuity_take_at (directory->in, entry_at (directory, directory->count), directory->word);
}

static Field
field_at (const Directory *directory, guint64 index)
{
  static const guint8 sizes[] = { 0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8 };
  AcuityReader *in = directory->in;
  const guint64 type = acuity_take_at (in, entry_at (directory, index) + 2, 2);
  const guint64 count = acuity_take (in, directory->word);
  Field field = { in->at, MIN (count, G_MAXUINT32), type < sizeof sizes ? sizes[type] : 0 };

  if (field.count * field.size > (guint64)directory->word)
    field.at = acuity_take (in, directory->word);
  return field;
}

/* Its count is 0 if there is none. */
static Field
find (const Directory *directory, int tag)
{
  for (guint64 i = 0; i < directory->count; i++)
    if (acuity_take_at (directory->in, entry_at (directory, i), 2) == (guint64)tag)
      return field_at (directory, i);
  return (Field){ 0 };
}

static guint64
element (const Directory *directory, Field field, guint64 index)
{
  return index < field.count
             ? acuity_take_at (directory->in, field.at + index * field.size, field.size)
             : 0;
}

static guint64
value (const Directory *directory, int tag)
{
  return element (directory, find (directory, tag), 0);
}

/* ---- Files ---- */

static void
pass_pixels (const Directory *directory, int offsets_tag, int sizes_tag)
{
  const Field offsets = find (directory, offsets_tag);
  const Field sizes = find (directory, sizes_tag);

  for (guint64 i = 0; i < offsets.count && offsets.size && !directory->in->is_cut; i++)
    {
      const guint64 size = element (directory, sizes, i);

      acuity_seek (directory->in, element (directory, offsets, i));
      acuity_skip (directory->in, size);
    }
}

static void
pass_contents (const Directory *directory)
{
  for (guint64 i = 0; i < directory->count; i++)
    {
      const Field field = field_at (directory, i);

      acuity_seek (directory->in, field.at);
      acuity_skip (directory->in, field.count * field.size);
    }
  pass_pixels (directory, STRIP_OFFSETS, STRIP_SIZES);
  pass_pixels (directory, TILE_OFFSETS, TILE_SIZES);
}

static void
keep_compression (guint64 compression, AcuityTraits *traits)
{
  const char *choice = "adobe_deflate";

  traits->is_lossy = compression == 6 || compression == 7;
  if (compression <= 1)
    choice = "none";
  else if (compression == 5)
    choice = "lzw";
  else if (compression == 32773)
    choice = "packbits";
  else if (traits->is_lossy)
    choice = "jpeg";
  else if (compression != 8 && compression != 32946)
    traits->note = _ ("GIMP cannot write the result with its compression, and takes Deflate.");
  acuity_keep_choice (traits, "compression", choice);
}

static void
inspect_page (const Directory *page, AcuityTraits *traits)
{
  const guint64 photometric = value (page, PHOTOMETRIC);
  const guint64 bits = value (page, BITS);
  const guint64 colors = photometric == 5 ? 4 : 1 + 2 * (photometric == 2 || photometric == 6);

  if (photometric > 6)
    traits->loss = _ ("GIMP reads its Lab or sensor data as 8-bit RGB.");
  else if (value (page, SAMPLES) > colors + 1)
    traits->loss = _ ("GIMP does not write its extra channels.");
  else if (value (page, SAMPLE_FORMAT) == 2)
    traits->loss = _ ("GIMP shifts its signed values to unsigned ones.");
  else if (bits == 64 && value (page, SAMPLE_FORMAT) != 3)
    traits->refusal = _ ("GIMP cannot read 64-bit integers.");
}

static void
inspect_first_page (const Directory *page, AcuityTraits *traits)
{
  const guint64 orientation = value (page, ORIENTATION);

  keep_compression (value (page, COMPRESSION), traits);
  acuity_keep_flag (traits, "bigtiff", page->word == 8);
  acuity_keep_flag (traits, "save-transparent-pixels", value (page, EXTRA_SAMPLES) != 1);
  traits->is_cmyk = value (page, PHOTOMETRIC) == 5;
  traits->has_profile = find (page, PROFILE).count > 0;
  traits->orientation = orientation <= 8 ? (int)orientation : 0;
  traits->has_layers = find (page, PHOTOSHOP_LAYERS).count || find (page, SKETCHBOOK_LAYERS).count;
  traits->has_hidden_tags
      = page->word == 8 && (find (page, EXIF_DIRECTORY).count || find (page, XMP).count);
}

static guint64
sample_type (const Directory *page)
{
  return MAX (value (page, BITS), 8) + 256 * MAX (value (page, SAMPLE_FORMAT), 1);
}

/* The line "images=N" of ImageJ's description, which says that all pages' pixels are in one run. */
static gboolean
find_image_count (const Directory *page, Field *line, guint64 *count)
{
  const Field field = find (page, DESCRIPTION);
  const AcuityReader *in = page->in;
  g_autofree char *text
      = ACUITY_HAS (in, field.at, "ImageJ=")
            ? g_strndup ((const char *)in->bytes + field.at, MIN (field.count, in->size - field.at))
            : NULL;
  const char *start = text ? strstr (text, "\nimages=") : NULL;
  char *end = NULL;

  if (!start)
    return FALSE;
  *count = g_ascii_strtoull (start + strlen ("\nimages="), &end, 10);
  *line = (Field){ field.at + (start - text), end - start, 1 };
  return TRUE;
}

gboolean
acuity_tiff_inspect (AcuityReader *in, AcuityTraits *traits)
{
  Directory page;
  guint64 first_type = 0;
  guint64 images = 0;
  Field line;
  int previews = 0;

  if (!read_header (in, &page))
    return FALSE;
  for (guint64 offset = acuity_take (in, page.word); enter (&page, offset);
       offset = next_offset (&page))
    {
      if (traits->pages + previews == MAX_DIRECTORIES)
        {
          traits->refusal = _ ("It has more pages than GIMP reads.");
          break;
        }
      pass_contents (&page);
      if (value (&page, SUBFILE_TYPE) == 1
          || (traits->pages == 1 && !previews && !traits->is_lossy
              && value (&page, COMPRESSION) == 6))
        {
          previews++;
          continue;
        }
      if (traits->pages++ == 0)
        {
          first_type = sample_type (&page);
          inspect_first_page (&page, traits);
          find_image_count (&page, &line, &images);
        }
      inspect_page (&page, traits);
      if (sample_type (&page) != first_type)
        traits->refusal = _ ("Its pages differ in depth, and GIMP gives them all the first one's.");
      /* GIMP passes over one preview, but takes several for pages. */
      if (previews > 1)
        traits->refusal = _ ("GIMP cannot tell its pages from their previews.");
    }
  if (images > (guint64)traits->pages)
    traits->refusal = _ ("It holds several pictures, of which GIMP reads only the first.");
  return TRUE;
}

/* GIMP writes each page's directory after its pixels, and ImageJ would take those for pixels too.
 */
gboolean
acuity_tiff_finish (const AcuityExported *exported, AcuityDraft *draft, GError **error)
{
  AcuityReader in = { exported->bytes, exported->size };
  Directory page;
  guint64 images;
  Field line;

  if (read_header (&in, &page) && enter (&page, acuity_take (&in, page.word))
      && find_image_count (&page, &line, &images))
    memset (exported->bytes + line.at, '\n', line.count);
  return acuity_draft_write (draft, exported->bytes, exported->size, error);
}

/* ---- In a JPEG ---- */

gboolean
acuity_mpf_has_more (const guint8 *bytes, gsize size)
{
  const int entry_size = 16;
  const int preview = 1;
  AcuityReader in = { bytes, size };
  Directory index;
  Field entries;

  if (!read_header (&in, &index) || !enter (&index, acuity_take (&in, index.word)))
    return FALSE;
  entries = find (&index, MPF_ENTRIES);
  for (guint64 at = entry_size; at < entries.count && !in.is_cut; at += entry_size)
    if ((int)(acuity_take_at (&in, entries.at + at, 4) >> 16 & 0xFF) != preview)
      return TRUE;
  return FALSE;
}

static void
put (guint8 *bytes, const Directory *directory, int tag, guint64 number)
{
  const Field field = find (directory, tag);

  if (field.count != 1 || field.size > 4 || directory->in->is_cut)
    return;
  for (int i = 0; i < field.size; i++)
    bytes[field.at + (directory->in->is_little_endian ? i : field.size - 1 - i)] = number >> 8 * i;
}

void
acuity_exif_renew (guint8 *bytes, gsize size, int width, int height)
{
  AcuityReader in = { bytes, size };
  Directory first;
  Directory other;
  guint64 thumbnail;

  if (!read_header (&in, &first) || !enter (&first, acuity_take (&in, first.word)))
    return;
  put (bytes, &first, ORIENTATION, 1);
  put (bytes, &first, WIDTH, width);
  put (bytes, &first, HEIGHT, height);
  thumbnail = next_offset (&first);
  if (!in.is_cut)
    memset (bytes + in.at - first.word, 0, first.word);

  other = first;
  if (enter (&other, value (&first, EXIF_DIRECTORY)))
    {
      put (bytes, &other, EXIF_WIDTH, width);
      put (bytes, &other, EXIF_HEIGHT, height);
    }
  /* It would show what a blur was meant to hide. */
  if (enter (&other, thumbnail))
    {
      const guint64 start = value (&other, THUMBNAIL_OFFSET);
      const guint64 length = value (&other, THUMBNAIL_SIZE);

      if (ACUITY_HAS (&in, start, "\xFF\xD8"))
        memset (bytes + start, 0, MIN (length, size - start));
    }
}
