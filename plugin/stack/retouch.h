/* A focus merge as layers to retouch: the merge, and over it each layer with a mask that shows
 * where it is sharpest. */
#pragma once

#include "plugin/stack/layers.h"

/* An array of AcuityResult, which deletes its layers until its clear function is taken away. */
GArray *acuity_retouch_list_new (void);
/* Appends a new layer, and then its mask. */
void acuity_retouch_add (GArray *results, GimpImage *image, const char *name, AcuityRect place);

/* After the merge, whose facts it uses. Returns AcuityResult for each layer and then its mask, or
 * NULL. The layers are not yet in the image. */
GArray *acuity_retouch_compute (const AcuityStackChoice *choice, AcuityStackSettings settings,
                                AcuityJob *job, GError **error);

/* Puts `merge`, which is in the image, into a new group with those. Call it within an undo group.
 */
GimpLayer *acuity_retouch_commit (const AcuityCall *call, const GArray *results, GimpLayer *merge);
