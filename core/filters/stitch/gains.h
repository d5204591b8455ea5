/* The broad bands of the blend: a smooth gain for each frame, with which it meets its neighbours'
 * tones along its seams. */
#pragma once

#include "core/filters/stitch/sheet.h"

/* Gives each patch its gains, which include the exposure and the vignette. */
gboolean acuity_gains_solve (AcuitySheet *sheet, const AcuityJob *job, GError **error);

/* At any node: past the patch's own, as at the nearest of those. */
AcuityGain acuity_gain_at (const AcuitySheet *sheet, int frame, int x, int y);
