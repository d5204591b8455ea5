#pragma once

#include "core/filters/render/roles.h"

#include <libgimp/gimp.h>

/* For each role, the layer of `source`'s image whose name suits it best, or NULL. */
void acuity_guides_find (GimpDrawable *source, GimpLayer *found[ACUITY_N_GUIDES]);
