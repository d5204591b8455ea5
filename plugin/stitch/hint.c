#include "plugin/stitch/hint.h"

#define TAG "<tag name=\"Exif.Photo.FocalLengthIn35mmFilm\">"
#define SHORTEST 8
#define LONGEST 3000

/* From GIMP's text of the tags, since the library behind them has another name in each version. */
double
acuity_focal_hint (GimpImage *image)
{
  g_autoptr (GObject) metadata = (GObject *)gimp_image_get_metadata (image);
  g_autofree char *text = metadata ? gimp_metadata_serialize (GIMP_METADATA (metadata)) : NULL;
  const char *tag = text ? strstr (text, TAG) : NULL;
  const double focal = tag ? g_ascii_strtod (tag + strlen (TAG), NULL) : 0;

  return focal >= SHORTEST && focal <= LONGEST ? focal : 0;
}
