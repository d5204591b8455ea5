#pragma once

#include "core/lib/sift/sift.h"
#include "ui/dialog.h"

/* Returns whether the user chose OK. */
gboolean acuity_keypoints_dialog_run (GimpProcedureConfig *config, GimpDrawable *drawable,
                                      const AcuitySiftTarget *target, int threads);
