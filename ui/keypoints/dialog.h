#pragma once

#include "ui/dialog.h"

/* `area` is what is selected of the drawable. Returns whether the user chose OK. */
gboolean acuity_keypoints_dialog_run (const AcuityView *view, AcuityRect area);
