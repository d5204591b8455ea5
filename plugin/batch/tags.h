/* An image's Exif, XMP and IPTC tags. They are handled as GIMP's text of them, since the library
 * behind that has another name in each version of GIMP. */
#pragma once

#include <libgimp/gimp.h>

/* Returns the Exif orientation, from 1 to 8, and sets the tags to say 1. */
int acuity_tags_take_orientation (GimpImage *image);

/* Turns and flips a picture that is stored with that orientation upright. */
void acuity_turn_upright (GimpImage *image, int orientation);

/* Which kinds came with the image's file, of those that GIMP's preferences export. */
GimpMetadataSaveFlags acuity_tags_get_kinds (GimpImage *image);

/* Whether a tag holds a description, which GIMP's exporters would replace with the comment. */
gboolean acuity_tags_describe (GimpImage *image);
