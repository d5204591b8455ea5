/* What only a whole layer can tell of a pass. A few rows of it are enough. The lane is the
 * processor's. */
#pragma once

#include "core/tiler.h"

/* Whether normals are stored as 0..1, going by which reading makes more of them a unit long. */
gboolean acuity_survey_is_unsigned (AcuityLane *lane, AcuityPlaced normal);

/* The gain that brings the usual light to the network's key, or 0 where all is black. */
float acuity_survey_exposure (AcuityLane *lane, AcuityPlaced color);

/* What a variance pass must be multiplied by to describe the noise that the colour shows. Blender
 * writes the variance of the pixel, and pbrt that of one sample. */
float acuity_survey_variance_scale (AcuityLane *lane, AcuityPlaced color, AcuityPlaced variance);
