/* Where parallax breaks a line that a seam must cross, both frames bend a little to join it. */
#pragma once

#include "core/filters/stitch/sheet.h"

/* Gives shifts to the patches that need any. What each frame covers stays as it is. */
gboolean acuity_seams_mend (AcuitySheet *sheet, const AcuityJob *job, GError **error);

/* Adds them to what acuity_chart_trace() has given for a side of 2 to the power of `shift`, which
 * is no more than the nodes' spacing. */
void acuity_mend_apply (const AcuitySheet *sheet, int frame, AcuityRect points, int shift,
                        AcuityOffset *places);
