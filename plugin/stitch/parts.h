/* The frames as layers to retouch a panorama with. */
#pragma once

#include "core/filters/stitch/stitch.h"
#include "plugin/procedure.h"

/* After the order that made `reports`. Returns an AcuityResult for each layer and then for its
 * mask, none of which is in the image yet; or NULL. */
GArray *acuity_parts_compute (const AcuityCall *call, const AcuityOrder *whole,
                              const GPtrArray *reports, AcuityJob *job, GError **error);
