#include "plugin/batch/formats/hdr.h"

#include "plugin/batch/formats/inspect.h"

#include <math.h>

#define RUN 128

typedef struct
{
  guint64 text_size; /* Up to the line with the picture's size. */
  int width, height; /* 0 unless the rows go from the top down, and hold RGB. */
} Header;

/* Leaves the reader at the first row. */
static Header
read_header (AcuityReader *in)
{
  g_autofree char *start = g_strndup ((const char *)in->bytes, MIN (in->size, 1 << 16));
  g_auto (GStrv) parts = g_regex_split_simple (
      "\\A((?:.+\\n)+\\n)(-Y ([1-9]\\d{0,5}) \\+X ([1-9]\\d{0,5}) *\\n)", start, G_REGEX_RAW, 0);

  if (g_strv_length (parts) < 5 || strstr (parts[1], "rle_xyze"))
    return (Header){ 0 };
  acuity_seek (in, strlen (parts[1]) + strlen (parts[2]));
  return (Header){ strlen (parts[1]), (int)g_ascii_strtoll (parts[4], NULL, 10),
                   (int)g_ascii_strtoll (parts[3], NULL, 10) };
}

static gboolean
may_have_runs (int width)
{
  return width >= 8 && width <= G_MAXINT16;
}

/* `row` gets four bytes for each pixel. */
static void
read_row (AcuityReader *in, int width, guint8 *row)
{
  const char mark[] = { 2, 2, (char)(width >> 8), (char)width };

  if (!may_have_runs (width) || !acuity_has_bytes (in, in->at, mark, sizeof mark))
    {
      for (int i = 0; i < 4 * width; i++)
        row[i] = acuity_take (in, 1);
      return;
    }
  acuity_skip (in, sizeof mark);
  for (int channel = 0; channel < 4; channel++)
    for (int x = 0; x < width && !in->is_cut;)
      {
        const int code = (int)acuity_take (in, 1);
        const guint8 same = code > RUN ? acuity_take (in, 1) : 0;

        for (int left = code > RUN ? code - RUN : code; left > 0 && x < width; left--)
          row[4 * x++ + channel] = code > RUN ? same : acuity_take (in, 1);
      }
}

gboolean
acuity_hdr_inspect (AcuityReader *in, AcuityTraits *traits)
{
  const Header header = read_header (in);
  g_autofree guint8 *row = NULL;

  if (!ACUITY_HAS (in, 0, "#?"))
    return FALSE;
  if (header.width == 0 || MAX (header.width, header.height) > GIMP_MAX_IMAGE_SIZE)
    {
      traits->refusal = _ ("The file is damaged, or of a kind that GIMP does not read.");
      return TRUE;
    }
  g_byte_array_append (traits->texts, in->bytes, header.text_size);
  row = g_malloc ((gsize)4 * header.width);
  for (int y = 0; y < header.height && !in->is_cut; y++)
    read_row (in, header.width, row);
  return TRUE;
}

GimpImage *
acuity_hdr_load (GMappedFile *file)
{
  AcuityReader in
      = { (const guint8 *)g_mapped_file_get_contents (file), g_mapped_file_get_length (file) };
  const Header header = read_header (&in);
  GimpImage *image = gimp_image_new_with_precision (header.width, header.height, GIMP_RGB,
                                                    GIMP_PRECISION_FLOAT_LINEAR);
  GimpLayer *layer = gimp_layer_new (image, NULL, header.width, header.height, GIMP_RGB_IMAGE, 100,
                                     gimp_image_get_default_new_layer_mode (image));
  g_autoptr (GeglBuffer) pixels = gimp_drawable_get_buffer (GIMP_DRAWABLE (layer));
  g_autofree guint8 *row = g_malloc0 ((gsize)4 * header.width);
  g_autofree float *light = g_new (float, (gsize)3 * header.width);

  for (int y = 0; y < header.height; y++)
    {
      read_row (&in, header.width, row);
      /* Writers round down, so a byte stands for the middle of its step; but none stays none. */
      for (int i = 0; i < 3 * header.width; i++)
        {
          const guint8 *pixel = row + (gsize)4 * (i / 3);

          light[i]
              = pixel[3] && pixel[i % 3] ? ldexpf ((float)pixel[i % 3] + 0.5F, pixel[3] - 136) : 0;
        }
      gegl_buffer_set (pixels, GEGL_RECTANGLE (0, y, header.width, 1), 0, babl_format ("RGB float"),
                       light, GEGL_AUTO_ROWSTRIDE);
    }
  gimp_image_insert_layer (image, layer, NULL, 0);
  return image;
}

/* ---- Writing: GEGL leaves out the runs, and the header's exposure, primaries and comments ---- */

/* Of equal values, in a channel whose values are four bytes apart. */
static int
run_length (const guint8 *values, int x, int width)
{
  int length = 1;

  while (length < RUN - 1 && x + length < width
         && values[4 * (gsize)(x + length)] == values[4 * (gsize)x])
    length++;
  return length;
}

static void
pack_channel (GByteArray *packed, const guint8 *values, int width)
{
  for (int x = 0; x < width;)
    {
      guint8 block[RUN + 1];
      int count = 0;

      for (; x < width && count < RUN && run_length (values, x, width) < 4; x++)
        block[++count] = values[4 * (gsize)x];
      block[0] = count;
      if (count == 0)
        {
          const int length = run_length (values, x, width);

          block[0] = RUN + length;
          block[++count] = values[4 * (gsize)x];
          x += length;
        }
      g_byte_array_append (packed, block, count + 1);
    }
}

gboolean
acuity_hdr_finish (const AcuityExported *exported, AcuityDraft *draft, GError **error)
{
  AcuityReader in = { exported->bytes, exported->size };
  const Header header = read_header (&in);
  const GByteArray *texts = exported->source->texts;
  const gboolean was_hdr = acuity_file_format_is (exported->source->format, "hdr");
  const guint64 start = was_hdr ? header.text_size : 0;
  g_autofree guint8 *row = g_malloc0 ((gsize)4 * header.width);
  g_autoptr (GByteArray) packed = g_byte_array_new ();
  gboolean ok = acuity_draft_write (draft, texts->data, was_hdr ? texts->len : 0, error);

  if (!may_have_runs (header.width))
    return ok && acuity_draft_write (draft, in.bytes + start, in.size - start, error);
  ok = ok && acuity_draft_write (draft, in.bytes + start, in.at - start, error);
  for (int y = 0; ok && y < header.height; y++)
    {
      read_row (&in, header.width, row);
      g_byte_array_set_size (packed, 0);
      g_byte_array_append (packed, (guint8[]){ 2, 2, header.width >> 8, header.width }, 4);
      for (int channel = 0; channel < 4; channel++)
        pack_channel (packed, row + channel, header.width);
      ok = acuity_draft_write (draft, packed->data, packed->len, error);
    }
  return ok;
}
