/* Turning the whole scene upright. */
#pragma once

#include "core/filters/stitch/scene.h"

/* Afterwards the horizon is level, and the middle of the scene lies ahead. A flat scene lies as
 * most of its frames do. */
void acuity_scene_level (const AcuityStitchScene *scene);
