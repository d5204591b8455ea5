/* The plug-in's way into GIMP's process. A drawable that is set as a filter's further input arrives
 * there as its own buffer, so that is how layers are handed over. See shared/channel.h. */
#pragma once

#include "core/job.h"

#include <libgimp/gimp.h>

typedef struct AcuityDoor AcuityDoor;

/* A filter for the drawable that is not yet on it, or NULL if GIMP lacks the operation. */
GimpDrawableFilter *acuity_try_filter (GimpDrawable *drawable, const char *operation,
                                       const char *title);

/* NULL unless GIMP has loaded this build's module. Any drawable will do, and is left alone. */
AcuityDoor *acuity_door_open (GimpDrawable *any);
/* The module has let go of all buffers on return. */
void acuity_door_close (AcuityDoor *door);

/* Into the slots from `first` on. */
gboolean acuity_door_hand_over (AcuityDoor *door, GimpDrawable **drawables, int count, int first,
                                GError **error);
/* As acuity_workshop_run(). The job's progress is called now and then even while nothing moves. */
GPtrArray *acuity_door_run (AcuityDoor *door, GBytes *order, AcuityJob *job, GError **error);

/* These two empty the slot: straight into the drawable's buffer, or as GIMP merges any filter. */
void acuity_door_put (AcuityDoor *door, int slot, GimpDrawable *to);
void acuity_door_merge (AcuityDoor *door, int slot, GimpDrawable *to);
