/* What the camera has noted of its lens. */
#pragma once

#include <libgimp/gimp.h>

/* For 35 mm film, in millimetres; or 0. An image has the tags of the file that was opened first. */
double acuity_focal_hint (GimpImage *image);
