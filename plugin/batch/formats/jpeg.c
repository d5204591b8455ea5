/* JPEG. Metadata goes from file to file as it is stored: GIMP would drop makers' notes and Windows'
 * tags, and write the comment over the description. */
#include "plugin/batch/formats/inspect.h"

#include <libgimp/gimp.h>

enum
{
  START_OF_SCAN = 0xDA,
  APP_JFIF = 0xE0,
  APP_EXIF_OR_XMP = 0xE1,
  APP_PICTURE_INFO = 0xEC,
  APP_IPTC = 0xED,
  COMMENT = 0xFE,
};

static gboolean
is_wanted (const AcuityReader *in, guint64 start, int marker)
{
  if (marker == APP_EXIF_OR_XMP)
    return ACUITY_HAS (in, start + 4, "Exif") ? gimp_export_exif () : gimp_export_xmp ();
  return (marker == APP_JFIF && ACUITY_HAS (in, start + 4, "JFIF")) || marker == APP_PICTURE_INFO
         || (marker == APP_IPTC && gimp_export_iptc ())
         || (marker == COMMENT && gimp_export_comment ());
}

static void
inspect_frame (AcuityReader in, int marker, AcuityTraits *traits)
{
  const int components = (int)acuity_take_at (&in, in.at + 5, 1);
  const int first = (int)acuity_take_at (&in, in.at + 1, 1);
  const int second = (int)acuity_take_at (&in, in.at + 2, 1);
  const gboolean across = components == 3 && first >> 4 > second >> 4;
  const gboolean down = components == 3 && (first & 15) > (second & 15);
  static const char *const subsampling[]
      = { "sub-sampling-1x1", "sub-sampling-2x1", "sub-sampling-1x2", "sub-sampling-2x2" };

  traits->is_cmyk = components == 4;
  acuity_keep_flag (traits, "progressive", (marker & 3) == 2);
  acuity_keep_choice (traits, "sub-sampling", subsampling[across + 2 * down]);
}

/* A whole file has an end marker after the start of its scan. The segments before that are skipped,
 * since a thumbnail has markers of its own. */
gboolean
acuity_jpeg_inspect (AcuityReader *in, AcuityTraits *traits)
{
  gboolean has_more = FALSE;

  if (!ACUITY_HAS (in, 0, "\xFF\xD8"))
    return FALSE;
  traits->is_lossy = TRUE;
  for (acuity_seek (in, 2); !in->is_cut;)
    {
      const guint64 start = in->at;
      const int marker = (int)acuity_take (in, 2) - 0xFF00;
      guint64 size;

      if (marker == START_OF_SCAN)
        break;
      if (marker <= 0 || marker == 0xFF) /* Stray bytes and padding. */
        {
          acuity_seek (in, start + 1);
          continue;
        }
      size = acuity_take (in, 2);
      if (marker >> 4 == 0xC && (marker == 0xC0 || (marker & 3) != 0))
        inspect_frame (*in, marker, traits);
      traits->has_profile |= ACUITY_HAS (in, start + 4, "ICC_PROFILE");
      acuity_seek (in, start + 2 + MAX (size, 2));
      if (in->at > start + 8 && ACUITY_HAS (in, start + 4, "MPF\0"))
        has_more |= acuity_mpf_has_more (in->bytes + start + 8, in->at - start - 8);
      if (size >= 2 && is_wanted (in, start, marker))
        acuity_keep_text (traits, in, start);
    }
  while (!in->is_cut && !ACUITY_HAS (in, in->at, "\xFF\xD9"))
    acuity_skip (in, 1);
  for (guint64 at = in->at; at < in->size && !has_more; at++)
    has_more = ACUITY_HAS (in, at, "ftypmp4") || ACUITY_HAS (in, at, "ftypisom");
  if (has_more)
    traits->note = _ (
        "What follows its picture, such as a gain map, a second view or a video, is left out.");
  return TRUE;
}

static void
renew_xmp (guint8 *bytes, gsize size)
{
  g_autoptr (GRegex) regex
      = g_regex_new ("tiff:Orientation\\s*(?:=\\s*[\"']|>\\s*)\\K[2-8]", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int at;

  if (g_regex_match_full (regex, (const char *)bytes, (gssize)size, 0, 0, &match, NULL)
      && g_match_info_fetch_pos (match, 0, &at, NULL))
    bytes[at] = '1';
}

gboolean
acuity_jpeg_finish (const AcuityExported *exported, AcuityDraft *draft, GError **error)
{
  const GByteArray *texts = exported->source->texts;
  g_autofree guint8 *segments = g_memdup2 (texts->data, texts->len);
  AcuityReader old = { segments, texts->len };
  AcuityReader new = { exported->bytes, exported->size };

  if (!acuity_file_format_is (exported->source->format, "jpg"))
    return acuity_draft_write (draft, new.bytes, new.size, error);
  while (old.at < old.size)
    {
      const gboolean has_tags = acuity_take (&old, 2) == 0xFF00 + APP_EXIF_OR_XMP;
      const gsize size = acuity_take (&old, 2) - 2;

      if (has_tags && size > 6 && ACUITY_HAS (&old, old.at, "Exif"))
        acuity_exif_renew (segments + old.at + 6, size - 6, exported->width, exported->height);
      else if (has_tags)
        renew_xmp (segments + old.at, size);
      acuity_skip (&old, size);
    }
  /* The exporter's JFIF segment gives way, since it has a resolution even where there was none. */
  acuity_seek (&new, ACUITY_HAS (&new, 6, "JFIF") ? 4 + acuity_take_at (&new, 4, 2) : 2);
  return acuity_draft_write (draft, new.bytes, 2, error)
         && acuity_draft_write (draft, segments, texts->len, error)
         && acuity_draft_write (draft, new.bytes + new.at, new.size - new.at, error);
}
