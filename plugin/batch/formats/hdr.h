/* Reads Radiance's HDR format. GEGL's reader gives a black picture for some whole files, and
 * reports no failure. */
#pragma once

#include <libgimp/gimp.h>

/* For a file whose traits are of that format, with its header as their texts, and no refusal. */
GimpImage *acuity_hdr_load (GMappedFile *file);
