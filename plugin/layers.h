/* What the procedures do with layers, each in one way. */
#pragma once

#include "plugin/shared/buffer.h"

#include <libgimp/gimp.h>

/* In the image's coordinates. */
AcuityRect acuity_drawable_place (GimpDrawable *drawable);

/* What the selection's bounds hold of a place in the image, counted from that place's corner. With
 * no selection, all of it. */
AcuityRect acuity_selected_part (GimpImage *image, AcuityRect place);

/* Refuses indexed colors, by the drawable's name. */
gboolean acuity_drawable_check_colors (GimpDrawable *drawable, GError **error);

/* All of the image's layers from the top down, with those in groups in place of the groups. */
GPtrArray *acuity_list_layers (GimpImage *image);

/* The drawables as AcuityLayer, for this thread to read through GIMP's wire. One that is NULL has
 * no surface. The array owns their buffers. */
GArray *acuity_layers_open (const GPtrArray *drawables);

/* A transparent layer that is not yet in the image. */
GimpLayer *acuity_layer_new (GimpImage *image, const char *name, AcuityRect place);
/* "SOURCE (TITLE)", for what a filter makes of a drawable. */
char *acuity_result_name (GimpDrawable *source, const char *title);

/* At the top, where no layer hides it and no group's mode or lock applies. The selected layers stay
 * selected, since the next filter is meant for the picture. */
void acuity_insert_overlay (GimpImage *image, GimpLayer *overlay);

/* Even if its visibility is locked. */
void acuity_item_hide (GimpItem *item);

/* Cuts or pads it to a place in the image. The pixels that stay do not move. */
void acuity_layer_set_bounds (GimpLayer *layer, AcuityRect place);
