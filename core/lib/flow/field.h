/* Making and keeping fields of displacements. */
#pragma once

#include "core/lib/flow/formulas.h"
#include "core/rect.h"

/* From offsets, row by row, that count in spacings. It has no nudges after a lack of memory. */
AcuityField acuity_field_new (const AcuityOffset *offsets, int width, int height, int spacing,
                              GError **error);
void acuity_field_clear (AcuityField *field);

/* The held nodes that these pixels depend on: at least one. */
AcuityRect acuity_field_nodes (const AcuityField *field, AcuityRect pixels);
/* The first of some held nodes, in one of their rows. */
const AcuityNudge *acuity_field_nudges (const AcuityField *field, AcuityRect nodes, int row);
/* A rectangle that holds these pixels once they are displaced. */
AcuityRect acuity_field_bounds (const AcuityField *field, AcuityRect pixels);
/* The longest displacement along either axis, in pixels. */
double acuity_field_reach (const AcuityField *field);

/* acuity_field_at() for `count` pixels of a row. */
void acuity_field_row (const AcuityField *field, int x, int y, int count, AcuityOffset *offsets);
