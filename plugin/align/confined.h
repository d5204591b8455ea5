/* Live filters that were added under a selection. GIMP keeps that in the image's coordinates, and
 * has no call that moves it, or that tells of it. */
#pragma once

#include "plugin/shown.h"

/* Whether the layer would look different in another place. */
gboolean acuity_has_confined_filters (GimpLayer *layer, AcuityShown *shown);
