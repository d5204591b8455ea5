/* The live filters, and what they share. */
#pragma once

#include "core/formula.h"
#include "core/params.h"

#include <gegl-plugin.h>

void acuity_convolve_op_register (GTypeModule *module);

/* The property for a parameter. `prefix` starts the names of its enum types. */
GParamSpec *acuity_op_param_spec (const AcuityParam *param, const char *prefix);

/* GEGL asks again for a whole region when any of it is missing from the node's cache. This returns
 * those cells of `region` that `output` lacks, and from then on counts them as filled.
 *
 * Cells are counted from the corner of `bounds`, and returned relative to it. Those of another
 * `generation` are forgotten. */
GArray *acuity_op_claim_cells (GeglBuffer *output, guint generation, const GeglRectangle *bounds,
                               const GeglRectangle *region, int cell_width, int cell_height);
