/* A picture's way back into a file. Errors give the cause, and the caller names the input. */
#pragma once

#include "plugin/batch/picture.h"

/* Refuses a format, by the path's extension, that would lose pages, the depth that was asked for,
 * or anything of a file of that same format. It is quick, so that no filter runs in vain. */
gboolean acuity_picture_check (const AcuityPicture *picture, const char *path, GError **error);

/* For a picture that passed that. Changes the image to suit. The file takes its place once whole.
 */
gboolean acuity_picture_save (const AcuityPicture *picture, const char *path, GError **error);
