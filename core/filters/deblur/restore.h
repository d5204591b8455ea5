/* The three methods, on one cell of a layer. */
#pragma once

#include "core/filters/deblur/inverse.h"

typedef struct
{
  AcuityInverse inverse;
  AcuityDeblurLevels levels;
  gboolean is_linear;
  int steps; /* After the first. */
  AcuityRect layer;
  const AcuityFormat *format;

  /* Set by the plan. */
  const AcuityBackend *backend;
  int threads;
  AcuityCorrelator *correlators[ACUITY_INVERSE_FILTERS];
} AcuityRestorer;

/* `layer` and `format` must be set. */
gboolean acuity_restorer_init (AcuityRestorer *restorer, const AcuityDeblurFacts *facts,
                               const AcuityDeblurSettings *settings, GError **error);
void acuity_restorer_clear (AcuityRestorer *restorer);

/* How far past a cell the layer is read. What lies further has no effect that shows. */
int acuity_restorer_margin (const AcuityRestorer *restorer);
/* For one cell of this size: the seconds that AcuityCost counts, and the scratch. */
double acuity_restorer_seconds (const AcuityRestorer *restorer, const AcuityBackend *backend,
                                AcuityRect cell);
gsize acuity_restorer_scratch_bytes (const AcuityRestorer *restorer, int width, int height);

void acuity_restorer_plan (AcuityRestorer *restorer, const AcuityBackend *backend, int threads,
                           AcuityRect cell);
/* `source` has colour times alpha, and the result is straight. */
AcuityImage acuity_restorer_run (const AcuityRestorer *restorer, AcuityLane *lane,
                                 AcuityDeblurPart source, AcuityRect cell);
