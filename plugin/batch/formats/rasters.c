/* The formats that are a header and rows of pixels. Each walk ends at the last row. */
#include "plugin/batch/formats/inspect.h"

gboolean
acuity_bmp_inspect (AcuityReader *in, AcuityTraits *traits)
{
  guint64 start;
  guint64 compression = 0;
  guint64 width;
  guint64 height;
  guint64 bits;
  int size;

  if (!ACUITY_HAS (in, 0, "BM"))
    return FALSE;
  in->is_little_endian = TRUE;
  start = acuity_take_at (in, 10, 4);
  size = acuity_take (in, 4) == 12 ? 2 : 4;
  width = acuity_take (in, size);
  height = acuity_take (in, size);
  height = MIN (height, (G_GUINT64_CONSTANT (1) << 32) - height); /* Negative from the top down. */
  bits = acuity_take_at (in, in->at + 2, 2);
  if (ACUITY_HAS (in, 14, "\x7C") && ACUITY_HAS (in, 70, "DEBM"))
    traits->loss = _ ("GIMP does not read its color profile.");
  if (size == 4)
    compression = acuity_take (in, 4);
  if (compression == 0 || (compression == 3 && bits > 1) || compression == 6)
    acuity_seek (in, start + (width * bits + 31) / 32 * 4 * (height - 1) + (width * bits + 7) / 8);
  else
    acuity_seek (in, start + acuity_take (in, 4));
  return TRUE;
}

gboolean
acuity_dds_inspect (AcuityReader *in, AcuityTraits *traits)
{
  /* GIMP's name for BC3 does have that comma. */
  static const char *const codes[][2] = {
    { "\0\0\0\0", "none" }, { "DXT1", "bc1" }, { "DXT3", "bc2" },
    { "DXT5", "bc3, " },    { "ATI1", "bc4" }, { "ATI2", "bc5" },
  };

  if (!ACUITY_HAS (in, 0, "DDS "))
    return FALSE;
  in->is_little_endian = TRUE;
  traits->loss = _ ("GIMP cannot write its compression.");
  for (gsize i = 0; i < G_N_ELEMENTS (codes); i++)
    if (acuity_has_bytes (in, 84, codes[i][0], 4))
      {
        acuity_keep_choice (traits, "compression-format", codes[i][1]);
        traits->is_lossy = i > 0;
        traits->loss = NULL;
      }
  acuity_keep_choice (traits, "mipmaps", acuity_take_at (in, 28, 4) > 1 ? "generate" : "none");
  return TRUE;
}

gboolean
acuity_fits_inspect (AcuityReader *in, AcuityTraits *traits)
{
  const int card = 80;
  const int block = 2880;
  guint64 bits = 8;
  guint64 count = 1;

  if (!ACUITY_HAS (in, 0, "SIMPLE  ="))
    return FALSE;
  traits->loss = _ ("GIMP stretches its values from black to white, and drops its header.");
  for (; in->size - in->at >= card && !ACUITY_HAS (in, in->at, "END "); acuity_skip (in, card))
    {
      g_autofree char *text = g_strndup ((const char *)in->bytes + in->at, card);
      const gint64 number = g_ascii_strtoll (text + 10, NULL, 10);

      if (g_str_has_prefix (text, "BITPIX "))
        bits = ABS (CLAMP (number, -64, 64));
      else if (g_str_has_prefix (text, "NAXIS") && (text[5] != ' ' || number == 0))
        count *= number;
    }
  acuity_seek (in, (in->at / block + 1) * block);
  acuity_skip (in, count * bits / 8);
  return TRUE;
}

gboolean
acuity_ico_inspect (AcuityReader *in, AcuityTraits *traits)
{
  if (!ACUITY_HAS (in, 0, "\0\0\1\0"))
    return FALSE;
  in->is_little_endian = TRUE;
  traits->pages = (int)acuity_take_at (in, 4, 2);
  for (int i = 0; i < traits->pages; i++)
    {
      const guint64 size = acuity_take_at (in, 14 + 16 * i, 4);

      acuity_seek (in, acuity_take (in, 4) + size);
    }
  return TRUE;
}

/* The next run of digits. Comments are passed over. */
static guint64
take_decimal (AcuityReader *in, gsize most_digits)
{
  guint64 number = 0;
  gboolean in_comment = FALSE;

  for (; in->at < in->size && (in_comment || !g_ascii_isdigit (in->bytes[in->at])); in->at++)
    in_comment = in->bytes[in->at] == '#' || (in_comment && in->bytes[in->at] != '\n');
  in->is_cut |= in->at == in->size;
  for (; most_digits > 0 && in->at < in->size && g_ascii_isdigit (in->bytes[in->at]); most_digits--)
    number = 10 * number + (in->bytes[in->at++] - '0');
  return number;
}

static void
skip_past (AcuityReader *in, const char *text)
{
  while (!in->is_cut && !acuity_has_bytes (in, in->at, text, strlen (text)))
    acuity_skip (in, 1);
  acuity_skip (in, strlen (text));
}

gboolean
acuity_pcx_inspect (AcuityReader *in, AcuityTraits *traits)
{
  guint64 top;
  guint64 rows;
  guint64 planes;
  guint64 size;

  if (!ACUITY_HAS (in, 0, "\x0A"))
    return FALSE;
  in->is_little_endian = TRUE;
  top = acuity_take_at (in, 6, 2);
  rows = acuity_take_at (in, 10, 2) + 1 - top;
  planes = acuity_take_at (in, 65, 1);
  size = rows * planes * acuity_take (in, 2);
  acuity_seek (in, 128);
  for (guint64 done = 0; done < size && !in->is_cut;)
    {
      const guint64 code = acuity_take (in, 1);
      const gboolean is_run = code >= 0xC0 && in->bytes[2] == 1;

      acuity_skip (in, is_run);
      done += is_run ? code - 0xC0 : 1;
    }
  if (planes == 1 && ACUITY_HAS (in, 3, "\x08"))
    acuity_skip (in, 769); /* The palette. */
  return TRUE;
}

/* GIMP's loader itself refuses cut PAM and PFM files. */
gboolean
acuity_pnm_inspect (AcuityReader *in, AcuityTraits *traits)
{
  const int kind = in->size > 2 && in->bytes[0] == 'P' ? in->bytes[1] - '0' : 0;
  const gboolean is_bits = kind % 3 == 1;
  guint64 width;
  guint64 height;
  guint64 sample_size;

  if (kind < 1 || kind > 6)
    return FALSE;
  acuity_seek (in, 2);
  width = take_decimal (in, 9) * (kind % 3 == 0 ? 3 : 1);
  height = take_decimal (in, 9);
  sample_size = !is_bits && take_decimal (in, 9) > 255 ? 2 : 1;
  acuity_keep_choice (traits, "raw", kind > 3 ? "raw-output" : "ascii-output");
  if (kind > 3)
    acuity_skip (in, 1 + (is_bits ? (width + 7) / 8 : width * sample_size) * height);
  else
    for (guint64 i = 0; i < width * height && !in->is_cut; i++)
      take_decimal (in, is_bits ? 1 : 9);
  if (kind > 3 && ACUITY_HAS (in, in->at, "P"))
    traits->refusal = _ ("It holds several pictures, of which GIMP reads only the first.");
  return TRUE;
}

gboolean
acuity_psd_inspect (AcuityReader *in, AcuityTraits *traits)
{
  guint64 rows;
  guint64 row_size;
  guint64 mode;
  guint64 size = 0;

  if (!ACUITY_HAS (in, 0, "8BPS\0\1"))
    return FALSE;
  rows = acuity_take_at (in, 12, 2);
  rows *= acuity_take (in, 4);
  row_size = acuity_take (in, 4);
  row_size = (row_size * acuity_take (in, 2) + 7) / 8;
  mode = acuity_take (in, 2);
  traits->is_cmyk = mode == 4;
  if (mode > 4)
    traits->loss = _ ("GIMP cannot write its Lab, duotone or multichannel colors.");
  for (int section = 0; section < 3; section++)
    acuity_skip (in, acuity_take (in, 4));
  mode = acuity_take (in, 2);
  for (guint64 i = 0; mode == 1 && i < rows && !in->is_cut; i++)
    size += acuity_take (in, 2);
  acuity_skip (in, mode == 0 ? rows * row_size : size);
  return TRUE;
}

gboolean
acuity_qoi_inspect (AcuityReader *in, AcuityTraits *traits)
{
  in->is_cut = !ACUITY_HAS (in, in->size - 8, "\0\0\0\0\0\0\0\1");
  return ACUITY_HAS (in, 0, "qoif");
}

gboolean
acuity_sgi_inspect (AcuityReader *in, AcuityTraits *traits)
{
  const gboolean has_runs = ACUITY_HAS (in, 2, "\1");
  const guint64 header = 512;
  guint64 row_size;
  guint64 rows;

  if (!ACUITY_HAS (in, 0, "\x01\xDA"))
    return FALSE;
  acuity_keep_choice (traits, "compression", has_runs ? "rle" : "none");
  row_size = acuity_take_at (in, 3, 1);
  if (row_size > 1)
    traits->loss = _ ("GIMP writes this format with 8 bits only.");
  row_size *= acuity_take_at (in, 6, 2);
  rows = acuity_take (in, 2);
  rows *= acuity_take (in, 2);
  if (!has_runs)
    acuity_seek (in, header + rows * row_size);
  for (guint64 i = 0; has_runs && i < rows && !in->is_cut; i++)
    {
      const guint64 start = acuity_take_at (in, header + 4 * i, 4);

      acuity_seek (in, start + acuity_take_at (in, header + 4 * (rows + i), 4));
    }
  return TRUE;
}

gboolean
acuity_sun_inspect (AcuityReader *in, AcuityTraits *traits)
{
  const gboolean has_runs = ACUITY_HAS (in, 20, "\0\0\0\2");
  guint64 size;

  if (!ACUITY_HAS (in, 0, "\x59\xA6\x6A\x95"))
    return FALSE;
  acuity_keep_choice (traits, "rle", has_runs ? "rle" : "standard");
  size = acuity_take_at (in, 4, 4);
  size = (size * acuity_take_at (in, 12, 4) + 15) / 16 * 2;
  size *= acuity_take_at (in, 8, 4);
  acuity_skip (in, acuity_take_at (in, 28, 4));
  if (!has_runs)
    acuity_skip (in, size);
  for (guint64 done = 0; has_runs && done < size && !in->is_cut; done++)
    if (acuity_take (in, 1) == 0x80)
      {
        const guint64 repeats = acuity_take (in, 1);

        acuity_skip (in, repeats > 0);
        done += repeats;
      }
  return TRUE;
}

gboolean
acuity_tga_inspect (AcuityReader *in, AcuityTraits *traits)
{
  const int type = in->size > 2 && in->bytes[1] <= 1 ? in->bytes[2] : 0;
  guint64 palette;
  guint64 count;
  guint64 pixel_size;

  if (type > 11 || (type & 7) < 1 || (type & 7) > 3)
    return FALSE;
  in->is_little_endian = TRUE;
  acuity_keep_flag (traits, "rle", type > 8);
  palette = in->bytes[1] * acuity_take_at (in, 5, 2);
  palette *= (acuity_take_at (in, 7, 1) + 7) / 8;
  count = acuity_take_at (in, 12, 2);
  count *= acuity_take (in, 2);
  pixel_size = (acuity_take (in, 1) + 7) / 8;
  acuity_skip (in, 1 + in->bytes[0] + palette + (type > 8 ? 0 : count * pixel_size));
  for (guint64 done = 0; type > 8 && done < count && !in->is_cut;)
    {
      const guint64 code = acuity_take (in, 1);

      acuity_skip (in, pixel_size * (code < 128 ? code + 1 : 1));
      done += code % 128 + 1;
    }
  return TRUE;
}

/* Seven bits in each byte, and an eighth if more follow. */
static guint64
take_septets (AcuityReader *in)
{
  guint64 number = 0;
  guint64 byte;

  do
    {
      byte = acuity_take (in, 1);
      number = number << 7 | byte % 128;
    }
  while (byte >= 128);
  return number;
}

gboolean
acuity_wbmp_inspect (AcuityReader *in, AcuityTraits *traits)
{
  guint64 width;

  if (acuity_take (in, 2) != 0)
    return FALSE;
  width = take_septets (in);
  acuity_skip (in, (width + 7) / 8 * take_septets (in));
  return TRUE;
}

gboolean
acuity_xbm_inspect (AcuityReader *in, AcuityTraits *traits)
{
  skip_past (in, "#define");
  if (in->is_cut)
    return FALSE;
  skip_past (in, "}");
  return TRUE;
}
