/* The procedure of a filter that turns pixels into pixels: its `output`, its dialog, and the
 * drawables that it returns. */
#pragma once

#include "plugin/procedure.h"

/* The `run` and `declare` of such a filter's front. */
gboolean acuity_filter_run (const AcuityCall *call, GError **error);
void acuity_filter_declare (GimpProcedure *procedure, const AcuityFilter *filter);

#define ACUITY_FILTER_FRONT(filter) (filter), acuity_filter_run, acuity_filter_declare
