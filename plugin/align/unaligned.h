/* A layer remembers that it could not be aligned, so that Stack Layers can leave it out. */
#pragma once

#include <libgimp/gimp.h>

gboolean acuity_layer_is_unaligned (GimpLayer *layer);
/* XCF files keep it. Call it within an undo group. */
void acuity_layer_set_unaligned (GimpLayer *layer, gboolean is_unaligned);
