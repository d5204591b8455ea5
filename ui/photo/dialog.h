#pragma once

#include "core/filters/photo/noise.h"
#include "ui/preview.h"

/* Returns whether the user chose OK. */
gboolean acuity_photo_dialog_run (GimpProcedureConfig *config, const AcuityView *view,
                                  AcuityPreviewFuncs preview, const AcuityPhotoNoise *noise);
