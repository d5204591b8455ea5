/* HEIF, AVIF and JPEG XL, whose files are lists of boxes. Their decoders refuse a cut stream. */
#include "plugin/batch/formats/inspect.h"

/* Leaves the reader at the content of the first box of that type from where it is. */
static gboolean
enter_box (AcuityReader *in, const char *type)
{
  while (in->at + 8 <= in->size && !in->is_cut)
    {
      const guint64 start = in->at;
      guint64 size = acuity_take (in, 4);

      acuity_skip (in, 4);
      if (size == 1)
        size = acuity_take (in, 8);
      if (acuity_has_bytes (in, start + 4, type, 4))
        return TRUE;
      if (size < 8)
        return FALSE;
      acuity_seek (in, start);
      acuity_skip (in, size);
    }
  return FALSE;
}

static gboolean
has_box (AcuityReader in, const char *type)
{
  return enter_box (&in, type);
}

/* No flag says that a file is lossless, but only one with all its chroma can be. */
static gboolean
has_full_chroma (AcuityReader in)
{
  if (!enter_box (&in, "meta"))
    return FALSE;
  acuity_skip (&in, 4);
  if (!enter_box (&in, "iprp") || !enter_box (&in, "ipco"))
    return FALSE;
  if (has_box (in, "av1C"))
    return enter_box (&in, "av1C") && (acuity_take_at (&in, in.at + 2, 1) & 0x0C) == 0;
  return enter_box (&in, "hvcC") && (acuity_take_at (&in, in.at + 16, 1) & 3) == 3;
}

gboolean
acuity_heif_inspect (AcuityReader *in, AcuityTraits *traits)
{
  if (!ACUITY_HAS (in, 4, "ftyp"))
    return FALSE;
  traits->is_lossy = !has_full_chroma (*in);
  if (has_box (*in, "moov"))
    traits->refusal = _ ("It holds several pictures, of which GIMP reads only the first.");
  return TRUE;
}

/* ---- JPEG XL: its header is a stream of bits, from the lowest ---- */

typedef struct
{
  const AcuityReader *in;
  guint64 at;
} Bits;

static int
take_bits (Bits *bits, int count)
{
  int number = 0;

  for (int i = 0; i < count; i++, bits->at++)
    if (bits->at / 8 < bits->in->size)
      number |= (bits->in->bytes[bits->at / 8] >> bits->at % 8 & 1) << i;
  return number;
}

/* Two bits choose one of four pairs: a least value, and how many more bits add to it. */
static int
take_number (Bits *bits, const int pairs[4][2])
{
  const int *pair = pairs[take_bits (bits, 2)];

  return pair[0] + take_bits (bits, pair[1]);
}

static void
skip_size (Bits *bits)
{
  static const int sides[4][2] = { { 1, 9 }, { 1, 13 }, { 1, 18 }, { 1, 30 } };
  const gboolean is_small = take_bits (bits, 1);

  /* The height, and then the width unless a usual ratio gives it. */
  for (int side = 0; side == 0 || (side == 1 && take_bits (bits, 3) == 0); side++)
    if (is_small)
      take_bits (bits, 5);
    else
      take_number (bits, sides);
}

/* 32 for any floats. */
static int
take_depth (Bits *bits)
{
  static const int depths[4][2] = { { 8, 0 }, { 10, 0 }, { 12, 0 }, { 1, 6 } };
  const gboolean is_float = take_bits (bits, 1);
  const int depth = take_number (bits, depths);

  take_bits (bits, is_float ? 4 : 0);
  return is_float ? 32 : depth;
}

/* Skips the description of an extra channel, if that is alpha. */
static gboolean
skip_alpha (Bits *bits)
{
  static const int shifts[4][2] = { { 0, 0 }, { 3, 0 }, { 4, 0 }, { 1, 3 } };
  static const int name_sizes[4][2] = { { 0, 0 }, { 0, 4 }, { 16, 5 }, { 48, 10 } };
  guint64 name_size;

  if (take_bits (bits, 1))
    return TRUE;
  if (take_bits (bits, 2) != 0)
    return FALSE;
  take_depth (bits);
  take_number (bits, shifts);
  name_size = take_number (bits, name_sizes);
  bits->at += 8 * name_size + 1;
  return TRUE;
}

static void
inspect_header (Bits *bits, AcuityTraits *traits)
{
  int depth;
  int extra_channels;

  if (take_bits (bits, 1))
    {
      take_bits (bits, 3); /* The orientation. */
      if (take_bits (bits, 1))
        skip_size (bits);
      if (take_bits (bits, 1))
        return; /* A preview, which no common encoder writes. */
      if (take_bits (bits, 1))
        traits->refusal = _ ("It holds several pictures, of which GIMP reads only the first.");
    }
  depth = take_depth (bits);
  take_bits (bits, 1);
  extra_channels = take_bits (bits, 2);
  if (depth > 16)
    traits->loss = _ ("GIMP writes this format with 16 bits at most.");
  else if (extra_channels > 1 || (extra_channels == 1 && !skip_alpha (bits)))
    traits->loss = _ ("GIMP does not write its extra channels.");
  else if (take_bits (bits, 1)) /* Coded as XYB, which GIMP loads as floats. */
    {
      traits->is_lossy = TRUE;
      traits->bits = depth > 8 ? 16 : 8;
    }
}

gboolean
acuity_jxl_inspect (AcuityReader *in, AcuityTraits *traits)
{
  Bits bits = { in };

  if (ACUITY_HAS (in, 4, "JXL ") && has_box (*in, "jxlc"))
    enter_box (in, "jxlc");
  else if (ACUITY_HAS (in, 4, "JXL ") && enter_box (in, "jxlp"))
    acuity_skip (in, 4);
  if (!ACUITY_HAS (in, in->at, "\xFF\x0A"))
    return FALSE;
  bits.at = 8 * (in->at + 2);
  skip_size (&bits);
  if (take_bits (&bits, 1)) /* All is as by default. */
    {
      traits->is_lossy = TRUE;
      traits->bits = 8;
    }
  else
    inspect_header (&bits, traits);
  return TRUE;
}
