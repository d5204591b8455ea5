/* Dense, edge-aware flow between two pictures that are roughly aligned. */
#pragma once

#include "core/job.h"
#include "core/lib/flow/field.h"
#include "core/lib/flow/plane.h"

typedef struct
{
  int step;                /* The field is for pictures that are this many times larger. */
  int most_nodes;          /* Of the field. */
  gboolean only_if_better; /* Clearly so, than no flow at all. */
} AcuityFlowSettings;

/* For each place of the first picture, the way to where the second shows it. Both have one size and
 * the same tones. What is not found there moves as its surroundings do. The field may come out
 * without nudges; FALSE is for a failure. It is computed on the processor. */
gboolean acuity_flow_find (const AcuityPlane pictures[2], const AcuityFlowSettings *settings,
                           const AcuityJob *job, AcuityField *field, GError **error);
