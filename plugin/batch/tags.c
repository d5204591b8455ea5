#include "plugin/batch/tags.h"

static char *
text_of (GimpImage *image)
{
  g_autoptr (GObject) metadata = (GObject *)gimp_image_get_metadata (image);

  return metadata ? gimp_metadata_serialize (GIMP_METADATA (metadata)) : g_strdup ("");
}

int
acuity_tags_take_orientation (GimpImage *image)
{
  static const char *const tags[]
      = { "<tag name=\"Xmp.tiff.Orientation\">", "<tag name=\"Exif.Image.Orientation\">" };
  g_autofree char *text = text_of (image);
  g_autoptr (GObject) metadata = NULL;
  gboolean is_changed = FALSE;
  int orientation = 1;

  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++)
    {
      char *tag = strstr (text, tags[i]);
      char *digit = tag ? tag + strlen (tags[i]) : NULL;

      if (digit && *digit >= '1' && *digit <= '8')
        {
          orientation = *digit - '0';
          is_changed |= orientation != 1;
          *digit = '1';
        }
    }
  if (is_changed)
    {
      metadata = G_OBJECT (gimp_metadata_deserialize (text));
      gimp_image_set_metadata (image, GIMP_METADATA (metadata));
    }
  return orientation;
}

void
acuity_turn_upright (GimpImage *image, int orientation)
{
  if (orientation == 3)
    gimp_image_rotate (image, GIMP_ROTATE_DEGREES180);
  else if (orientation == 8)
    gimp_image_rotate (image, GIMP_ROTATE_DEGREES270);
  else if (orientation >= 5)
    gimp_image_rotate (image, GIMP_ROTATE_DEGREES90);

  if (orientation == 2 || orientation == 5)
    gimp_image_flip (image, GIMP_ORIENTATION_HORIZONTAL);
  else if (orientation == 4 || orientation == 7)
    gimp_image_flip (image, GIMP_ORIENTATION_VERTICAL);
}

static gboolean
has_tag (const char *text, const char *name_pattern)
{
  g_autofree char *pattern = g_strconcat ("<tag name=\"", name_pattern, NULL);

  return g_regex_match_simple (pattern, text, G_REGEX_RAW, 0);
}

/* What GIMP gives to any image: tags for its size, way up, colors and identity. */
#define NOT_GIMPS_OWN                                                                              \
  "(?!xmpMM|\\w+\\.(Image[WL]|Pixel[XY]|BitsPer|[XY]?Resolution|Orientation|ColorSpace))"

GimpMetadataSaveFlags
acuity_tags_get_kinds (GimpImage *image)
{
  g_autofree char *text = text_of (image);
  GimpMetadataSaveFlags kinds = 0;

  if (gimp_export_exif () && has_tag (text, "Exif\\." NOT_GIMPS_OWN))
    kinds |= GIMP_METADATA_SAVE_EXIF;
  if (gimp_export_xmp () && has_tag (text, "Xmp\\." NOT_GIMPS_OWN))
    kinds |= GIMP_METADATA_SAVE_XMP;
  if (gimp_export_iptc () && has_tag (text, "Iptc"))
    kinds |= GIMP_METADATA_SAVE_IPTC;
  return kinds;
}

gboolean
acuity_tags_describe (GimpImage *image)
{
  g_autofree char *text = text_of (image);

  return has_tag (text, "Exif.(Image.ImageDescription|Photo.UserComment)");
}
