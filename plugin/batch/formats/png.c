/* PNG. Of all its texts GIMP keeps one, so they go from file to file as they are stored. */
#include "plugin/batch/formats/inspect.h"

#include <libgimp/gimp.h>

#define HEADER_SIZE 33

static gboolean
is_wanted (const AcuityReader *in, guint64 type)
{
  if (ACUITY_HAS (in, type, "tEXt") || ACUITY_HAS (in, type, "zTXt")
      || ACUITY_HAS (in, type, "iTXt"))
    /* Those two hold tags, which are written as for any other format. */
    return !ACUITY_HAS (in, type + 4, "Raw profile type")
           && !ACUITY_HAS (in, type + 4, "XML:com.adobe.xmp") && gimp_export_comment ();
  return ACUITY_HAS (in, type, "pHYs") || ACUITY_HAS (in, type, "oFFs")
         || ACUITY_HAS (in, type, "cICP") || ACUITY_HAS (in, type, "sCAL");
}

gboolean
acuity_png_inspect (AcuityReader *in, AcuityTraits *traits)
{
  guint64 start = 0;

  if (!ACUITY_HAS (in, 0, "\x89PNG"))
    return FALSE;
  acuity_keep_flag (traits, "interlaced", acuity_take_at (in, 28, 1) != 0);
  acuity_keep_flag (traits, "phys", FALSE);
  for (acuity_seek (in, HEADER_SIZE); !in->is_cut && !ACUITY_HAS (in, start + 4, "IEND");)
    {
      guint64 size;

      start = in->at;
      size = acuity_take (in, 4);
      if (ACUITY_HAS (in, start + 4, "acTL") && acuity_take_at (in, start + 8, 4) > 1)
        traits->refusal = _ ("It is an animated PNG, which GIMP cannot write.");
      traits->has_profile |= ACUITY_HAS (in, start + 4, "iCCP");
      acuity_seek (in, start + 12 + size);
      if (is_wanted (in, start + 4))
        acuity_keep_text (traits, in, start);
    }
  return TRUE;
}

gboolean
acuity_png_finish (const AcuityExported *exported, AcuityDraft *draft, GError **error)
{
  const GByteArray *texts = exported->source->texts;
  const gboolean was_png = acuity_file_format_is (exported->source->format, "png");

  return acuity_draft_write (draft, exported->bytes, HEADER_SIZE, error)
         && acuity_draft_write (draft, texts->data, was_png ? texts->len : 0, error)
         && acuity_draft_write (draft, exported->bytes + HEADER_SIZE, exported->size - HEADER_SIZE,
                                error);
}
