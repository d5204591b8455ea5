/* What a batch does to the layers of an image, to have them as they show. */
#pragma once

#include "plugin/batch/formats/formats.h"

#include <libgimp/gimp.h>

/* With the model's size, precision and colors, and without layers. */
GimpImage *acuity_image_new_like (GimpImage *model);
/* The copy has the image's precision and colors. */
GimpLayer *acuity_copy_to_top (GimpLayer *layer, GimpImage *image);
/* Removes every other layer. NULL removes all. */
void acuity_keep_only (GimpImage *image, GimpLayer *layer);
/* Removes an alpha channel that hides nothing. */
void acuity_drop_idle_alpha (GimpLayer *layer);

/* Leaves one plain layer of the canvas's size, with what the image showed. NULL if that was
 * nothing. */
GimpLayer *acuity_merge_as_shown (GimpImage *image);
/* Makes one layer plain, with its mask and filters applied, and hides the others. */
GimpLayer *acuity_settle_layer (GimpImage *image, GimpLayer *layer);
/* Replaces the patches that a GIF holds, one in each 8-bit RGB layer, with the frames that they
 * make. `timings` has an AcuityTiming for each. */
void acuity_complete_frames (GimpImage *image, const GArray *timings);
