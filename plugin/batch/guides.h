/* The files that a batch gives to a filter's layer arguments. */
#pragma once

#include "plugin/batch/command.h"

/* Loads those for `input`, and sets the arguments. They last as long as the result. */
GPtrArray *acuity_batch_load_guides (const AcuityCommand *command, const char *input,
                                     GError **error);
