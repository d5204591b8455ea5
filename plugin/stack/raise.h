/* Raises an 8-bit image to 16 bits. GIMP converts on one core at a time, and takes thirty times as
 * long as a mean. So plain layers are converted beforehand, and GIMP meets only a pixel of each. */
#pragma once

#include "plugin/stack/layers.h"

gboolean acuity_can_raise (GimpImage *image);

/* Whether the image's precision clips at 1. */
gboolean acuity_lacks_floats (GimpImage *image);

/* The converted layers, as AcuityResult. It changes nothing in the image. */
GArray *acuity_raise_compute (const AcuityStackChoice *choice, AcuityJob *job, GError **error);

/* Call it within an undo group. */
void acuity_raise_commit (const AcuityCall *call, const GArray *results);
