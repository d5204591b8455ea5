/* Choosing the frame that each cell is taken from. */
#pragma once

#include "core/filters/stitch/sheet.h"

/* Sets the sheet's owners. */
gboolean acuity_seams_cut (AcuitySheet *sheet, const AcuityJob *job, GError **error);
