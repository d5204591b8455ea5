/* The batches that take all their inputs at once, as the layers of one image. */
#pragma once

#include "plugin/batch/ledger.h"

gboolean acuity_batch_align (AcuityLedger *ledger, GError **error);
/* For the filters that make one layer of many. */
gboolean acuity_batch_merge (AcuityLedger *ledger, GError **error);
