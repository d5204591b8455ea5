#include "plugin/batch/formats/gif.h"

#include "plugin/batch/formats/inspect.h"

#include <libgimp/gimp.h>

#define SCREEN_FLAGS 10
#define FIRST_PALETTE 13
#define HAS_PALETTE 0x80
#define DESCRIPTOR_SIZE 10

/* ---- Reading ---- */

static void
skip_palette (AcuityReader *in, guint64 flags)
{
  acuity_skip (in, flags & HAS_PALETTE ? 6 << (flags & 7) : 0);
}

static void
skip_header (AcuityReader *in)
{
  const guint64 flags = acuity_take_at (in, SCREEN_FLAGS, 1);

  in->is_little_endian = TRUE;
  acuity_seek (in, FIRST_PALETTE);
  skip_palette (in, flags);
}

/* Returns FALSE at the trailer. */
static gboolean
skip_block (AcuityReader *in)
{
  const guint64 kind = acuity_take (in, 1);
  guint64 size;

  if (kind == ',')
    skip_palette (in, acuity_take_at (in, in->at + DESCRIPTOR_SIZE - 2, 1));
  else if (kind != '!')
    return kind != ';' && !in->is_cut; /* GIMP passes over stray bytes too. */
  acuity_skip (in, 1);
  while ((size = acuity_take (in, 1)) > 0)
    acuity_skip (in, size);
  return !in->is_cut;
}

gboolean
acuity_gif_inspect (AcuityReader *in, AcuityTraits *traits)
{
  AcuityTiming timing = { 0 };

  if (!ACUITY_HAS (in, 0, "GIF8"))
    return FALSE;
  traits->plays = 1;
  skip_header (in);
  for (AcuityReader block = *in; skip_block (in); block = *in)
    if (ACUITY_HAS (in, block.at, ","))
      {
        g_array_append_val (traits->timings, timing);
        timing = (AcuityTiming){ 0 };
      }
    else if (ACUITY_HAS (in, block.at, "!\xF9"))
      {
        timing.disposal = (int)acuity_take_at (&block, block.at + 3, 1) >> 2 & 7;
        timing.delay = 10 * (int)acuity_take (&block, 2);
      }
    else if (ACUITY_HAS (in, block.at, "!\xFF\x0BNETSCAPE2.0\x03\x01"))
      {
        const int repeats = (int)acuity_take_at (&block, block.at + 16, 2);

        traits->plays = repeats ? repeats + 1 : 0;
      }
    else if ((ACUITY_HAS (in, block.at, "!\xFE") && gimp_export_comment ())
             || (ACUITY_HAS (in, block.at, "!\xFF\x0BXMP") && gimp_export_xmp ())
             || ACUITY_HAS (in, block.at, "!\xFF\x0BICC"))
      acuity_keep_text (traits, in, block.at);
  traits->pages = (int)traits->timings->len;
  return TRUE;
}

/* ---- Writing ---- */

static void
add_text (GByteArray *gif, const char *text)
{
  g_byte_array_append (gif, (const guint8 *)text, strlen (text));
}

static void
add_number (GByteArray *gif, guint number, int size)
{
  const guint32 bytes = GUINT32_TO_LE (number);

  g_byte_array_append (gif, (const guint8 *)&bytes, size);
}

static void
add_comment (GByteArray *gif, const char *comment)
{
  add_text (gif, "!\xFE");
  for (gsize size; (size = MIN (strlen (comment), 255)) > 0; comment += size)
    {
      add_number (gif, size, 1);
      g_byte_array_append (gif, (const guint8 *)comment, size);
    }
  add_number (gif, 0, 1);
}

void
acuity_gif_begin (GByteArray *gif, const AcuityTraits *source, int width, int height,
                  const char *comment)
{
  add_text (gif, "GIF89a");
  add_number (gif, width, 2);
  add_number (gif, height, 2);
  add_number (gif, 0x70, 3); /* 8 bits for each primary, and no palette for all frames. */
  if (source->pages > 1 && source->plays != 1)
    {
      add_text (gif, "!\xFF\x0BNETSCAPE2.0\x03\x01");
      add_number (gif, MAX (source->plays - 1, 0), 3);
    }
  if (acuity_file_format_is (source->format, "gif"))
    g_byte_array_append (gif, source->texts->data, source->texts->len);
  else if (comment)
    add_comment (gif, comment);
}

void
acuity_gif_add (GByteArray *gif, GMappedFile *frame, const AcuityTiming *timing)
{
  const guint8 *bytes = (const guint8 *)g_mapped_file_get_contents (frame);
  AcuityReader in = { bytes, g_mapped_file_get_length (frame) };
  gboolean has_clear = FALSE;
  guint8 clear = 0;
  guint64 palette_end;

  skip_header (&in);
  palette_end = in.at;
  for (guint64 at = in.at; skip_block (&in); at = in.at)
    if (ACUITY_HAS (&in, at, "!\xF9\x04"))
      {
        has_clear = bytes[at + 3] & 1;
        clear = bytes[at + 6];
      }
    else if (bytes[at] == ',')
      {
        add_text (gif, "!\xF9\x04");
        add_number (gif, 2 << 2 | has_clear, 1); /* Each frame is wiped before the next. */
        add_number (gif, timing ? MIN ((timing->delay + 5) / 10, G_MAXUINT16) : 0, 2);
        add_number (gif, clear, 2);
        g_byte_array_append (gif, bytes + at, DESCRIPTOR_SIZE - 1);
        add_number (gif, HAS_PALETTE | (bytes[SCREEN_FLAGS] & 7), 1);
        g_byte_array_append (gif, bytes + FIRST_PALETTE, palette_end - FIRST_PALETTE);
        g_byte_array_append (gif, bytes + at + DESCRIPTOR_SIZE, in.at - at - DESCRIPTOR_SIZE);
      }
}

void
acuity_gif_end (GByteArray *gif)
{
  add_text (gif, ";");
}
