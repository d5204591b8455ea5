/* A picture in the hands of GIMP's exporters, which are told to store it as its file was. */
#pragma once

#include "plugin/batch/picture.h"

/* Writes all layers of the image, in the format of that extension. */
gboolean acuity_export_picture (const AcuityPicture *picture, const char *extension,
                                AcuityDraft *draft, GError **error);

/* Prints a sentence on what became of a picture, after its file's name. */
void acuity_note (const AcuityPicture *picture, const char *text);
