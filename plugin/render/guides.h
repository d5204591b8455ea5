/* The layers that guide the denoising of a render. */
#pragma once

#include "core/filters/render/roles.h"
#include "plugin/buffer.h"

#include <libgimp/gimp.h>

typedef struct
{
  AcuityBufferSurface layers[ACUITY_N_GUIDES]; /* A missing one has no buffer. */
} AcuityGuides;

/* For each role, the layer of `source`'s image whose name suits it best, or NULL. */
void acuity_guides_find (GimpDrawable *source, GimpLayer *found[ACUITY_N_GUIDES]);

/* Those that `config` gives, and those that it leaves to be found. Refuses one of another size. */
gboolean acuity_guides_open (AcuityGuides *guides, GimpProcedureConfig *config,
                             GimpDrawable *source, GError **error);
void acuity_guides_clear (AcuityGuides *guides);
