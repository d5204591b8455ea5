/* Layers as they show, with their live filters. */
#pragma once

#include "plugin/layers.h"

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
