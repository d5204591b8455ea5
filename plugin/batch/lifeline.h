/* Ties a batch to the command that started its GIMP. */
#pragma once

/* If ACUITY_BATCH_LIFELINE names a pipe: once nobody holds that open for writing, deletes the
 * drafts and ends GIMP and this process. Returns at once. */
void acuity_lifeline_watch (void);
