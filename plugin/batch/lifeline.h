/* Ties a batch to the command that started its GIMP, if ACUITY_BATCH_LIFELINE names a pipe. */
#pragma once

#include <glib.h>

/* Returns at once. When the command has gone, the drafts are deleted, and GIMP and this process
 * end. On Windows, the command's arguments and all that is printed pass through the pipe too. */
void acuity_lifeline_watch (GStrvBuilder *arguments);

/* For a command that does not learn the outcome from its script. */
void acuity_lifeline_end (int failed, const GError *error);
