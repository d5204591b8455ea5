/* The largest rectangle of a panorama that has no gap. */
#pragma once

#include "core/filters/stitch/sheet.h"

/* In pixels; without a width if there is none. A full circle stays one. */
AcuityRect acuity_crop_find (const AcuitySheet *sheet);
