/* A matrix that fits only a band of a frame leaves the rest of it sheared or stretched. The flow
 * follows such a slope less well than none, so it is taken out and the flow is found again. */
#pragma once

#include "core/filters/align/matrix.h"
#include "core/lib/flow/field.h"

/* The affine map that has the field's mean slope, its tears aside. FALSE where that is slight. */
gboolean acuity_lean_find (const AcuityField *field, AcuityMatrix *lean);

/* Makes the field lead to where `lean` takes its places. */
gboolean acuity_lean_append (const AcuityMatrix *lean, AcuityField *field, GError **error);
