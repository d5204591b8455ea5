/* Applying a filter to drawables, in place or onto new layers. */
#pragma once

#include "plugin/procedure.h"

typedef enum
{
  ACUITY_OUTPUT_NEW_LAYER,
  ACUITY_OUTPUT_REPLACE,
  ACUITY_OUTPUT_LIVE_FILTER,
} AcuityOutput;

/* Refuses, by name, any drawable that a filter with this output cannot work on. */
gboolean acuity_edit_check (GimpDrawable **drawables, AcuityOutput output, GError **error);

/* The outputs that a dialog can offer, one bit each. Where there is none, this says why. */
guint acuity_edit_open_outputs (GimpDrawable **drawables, gboolean has_live_filter, GError **error);

/* Filters the call's drawables as they show, in one undo step, or changes nothing. Returns for each
 * the one that holds its result, ending with NULL. */
GimpDrawable **acuity_edit_apply (const AcuityCall *call, AcuityOutput output, GError **error);
