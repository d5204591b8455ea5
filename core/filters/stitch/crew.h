/* Pieces of work of unequal length, which threads take in turn. */
#pragma once

#include "core/job.h"

/* FALSE ends the work. `data` is shared. */
typedef gboolean (*AcuityChoreFunc) (int index, gpointer data, GError **error);

/* Reports the job's progress, and heeds its cancelling. */
gboolean acuity_crew_run (const AcuityJob *job, int count, AcuityChoreFunc chore, gpointer data,
                          GError **error);
