#pragma once

#include "ui/view.h"

/* Returns whether the user chose OK. */
gboolean acuity_deblur_dialog_run (const AcuityView *view);
