/* What the procedures do with layers, each in one way. */
#pragma once

#include "plugin/shared/buffer.h"

#include <libgimp/gimp.h>

/* In the image's coordinates. */
AcuityRect acuity_drawable_place (GimpDrawable *drawable);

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

/* ---- Live filters ---- */

/* Whether it is a layer or a group with a live filter that is switched on. */
gboolean acuity_has_live_filters (GimpDrawable *drawable);

/* Copies of layers with their live filters merged, in images that the user never sees. */
typedef struct AcuityShown AcuityShown;

AcuityShown *acuity_shown_new (void);
/* Deletes the copies, so free the session that has read them first. */
void acuity_shown_free (AcuityShown *shown);

/* The drawable as it shows, to be read: itself, unless it has live filters. It may be NULL.
 * A copy has the layer's name, mask, mode and opacity, which are not applied, and may have gained
 * alpha. With `may_grow` it takes in what the filters draw past the layer's bounds, as a shadow. */
GimpDrawable *acuity_shown_get (AcuityShown *shown, GimpDrawable *drawable, gboolean may_grow);

/* The same within its own bounds, and with its mask applied, where it has one that is in use. */
GimpDrawable *acuity_shown_get_masked (AcuityShown *shown, GimpDrawable *drawable);

/* Gives a layer the pixels and bounds of `from` in place of its own and of the live filters that
 * are switched on, whatever is selected. Call it within an undo group. */
void acuity_layer_bake (GimpLayer *layer, GimpDrawable *from);

/* Tells a text, link or vector layer of GIMP 3.2 that its pixels are no longer to be drawn anew. */
void acuity_layer_rasterize (GimpLayer *layer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityShown, acuity_shown_free)
