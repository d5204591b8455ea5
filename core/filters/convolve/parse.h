/* Kernels from text, in the forms that people have them. docs/convolve.md lists those.
 * A lack of memory is ACUITY_ERROR_MEMORY, and never aborts. */
#pragma once

#include "core/filters/convolve/kernel.h"

#include <gio/gio.h>

/* Room for the largest kernel as NumPy writes it. */
#define ACUITY_KERNEL_MAX_FILE_BYTES ((gsize)512 << 20)

AcuityKernel *acuity_kernel_parse (const char *text, gsize length, GError **error);

/* One row or one column, returned as a row. Blank text is the single weight 1. */
AcuityKernel *acuity_kernel_parse_row (const char *text, GError **error);

/* Errors name the file. */
AcuityKernel *acuity_kernel_load (GFile *file, GError **error);
