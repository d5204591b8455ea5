/* plug-in-acuity-denoise-photo */
#include "core/filters/photo/denoise.h"
#include "plugin/filter.h"
#include "ui/photo/dialog.h"

const AcuityFront acuity_photo_front
    = { ACUITY_FILTER_FRONT (&acuity_photo_filter), .ask = acuity_photo_dialog_run };
