/* Puts a GIF together from files of one frame each, so that every frame has a palette of its own.
 * GIMP's exporter gives one to all. */
#pragma once

#include "plugin/batch/formats/formats.h"

/* `comment` is for a source of another format, and may be NULL. */
void acuity_gif_begin (GByteArray *gif, const AcuityTraits *source, int width, int height,
                       const char *comment);
/* `frame` is a whole GIF of the full size. `timing` may be NULL. */
void acuity_gif_add (GByteArray *gif, GMappedFile *frame, const AcuityTiming *timing);
void acuity_gif_end (GByteArray *gif);
