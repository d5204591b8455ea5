/* Layers as they show through the masks and the live filters of the groups around them. */
#pragma once

#include <libgimp/gimp.h>

/* Whether any group around the layer has such a mask or filter. */
gboolean acuity_is_shaped_by_groups (GimpLayer *layer);

/* A copy of the image that the user never sees, in which layers are drawn one at a time. */
typedef struct AcuityStage AcuityStage;

AcuityStage *acuity_stage_new (GimpImage *image);
void acuity_stage_free (AcuityStage *stage);

/* What the image would show of that layer alone, if it and its groups were visible, opaque and in
 * normal mode. The result has the canvas's size and no mask, and lasts as long as the stage. */
GimpLayer *acuity_stage_draw (AcuityStage *stage, GimpLayer *layer);
