/* WebP */
#include "plugin/batch/formats/inspect.h"

#define FIRST_CHUNK 12
#define PLAYS_IN_ANIM 12

static void
skip_chunk (AcuityReader *in, guint64 start)
{
  const guint64 size = acuity_take_at (in, start + 4, 4);

  acuity_skip (in, size + (size & 1));
}

gboolean
acuity_webp_inspect (AcuityReader *in, AcuityTraits *traits)
{
  guint64 end;

  if (!ACUITY_HAS (in, 0, "RIFF") || !ACUITY_HAS (in, 8, "WEBP"))
    return FALSE;
  in->is_little_endian = TRUE;
  end = 8 + acuity_take_at (in, 4, 4);
  for (acuity_seek (in, FIRST_CHUNK); !in->is_cut && in->at < end;)
    {
      const guint64 start = in->at;

      traits->is_lossy |= ACUITY_HAS (in, start, "VP8 ");
      traits->has_profile |= ACUITY_HAS (in, start, "ICCP");
      if (ACUITY_HAS (in, start, "ANIM"))
        traits->plays = (int)acuity_take_at (in, start + PLAYS_IN_ANIM, 2);
      if (ACUITY_HAS (in, start, "ANMF"))
        {
          AcuityTiming timing = { (int)acuity_take_at (in, start + 20, 3) };

          g_array_append_val (traits->timings, timing);
          acuity_skip (in, 1); /* The frame's own chunks follow. */
        }
      else
        skip_chunk (in, start);
    }
  traits->pages = (int)traits->timings->len;
  return TRUE;
}

/* GIMP's exporter knows only "once" and "for ever". */
gboolean
acuity_webp_finish (const AcuityExported *exported, AcuityDraft *draft, GError **error)
{
  AcuityReader in = { exported->bytes, exported->size, FIRST_CHUNK, .is_little_endian = TRUE };
  const guint16 plays = GUINT16_TO_LE (MIN (exported->source->plays, G_MAXUINT16));

  while (!in.is_cut && !ACUITY_HAS (&in, in.at, "ANIM"))
    skip_chunk (&in, in.at);
  acuity_skip (&in, PLAYS_IN_ANIM + sizeof plays);
  if (!in.is_cut)
    memcpy (exported->bytes + in.at - sizeof plays, &plays, sizeof plays);
  return acuity_draft_write (draft, exported->bytes, exported->size, error);
}
