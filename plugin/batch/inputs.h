/* The files that a batch's names stand for. */
#pragma once

#include <gio/gio.h>

#define ACUITY_BATCH_MAX_FILES 1000000

/* Each file once, in the order of the names. A folder stands for its pictures and a sequence for
 * its frames, in natural order. `frames` is a range such as "1-250", or NULL. Any other name stands
 * for itself, whether or not there is such a file. */
GPtrArray *acuity_inputs_list (const char *const *names, const char *frames, GError **error);

/* `name`, or if that is a sequence, its frame with the number that `input` has. */
char *acuity_frame_beside (const char *name, const char *input, GError **error);

/* The file beside `input` whose number is `step` higher, or NULL if there is none. */
char *acuity_frame_after (const char *input, int step);

/* The same for all names of one file, links among them. NULL if there is no such file. */
char *acuity_file_identity (const char *path);

/* In lower case and without its dot; empty where there is none. */
char *acuity_extension (const char *path);
gboolean acuity_is_picture_name (const char *name);
