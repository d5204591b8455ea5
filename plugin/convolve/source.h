/* What the procedures that take a kernel do with where it comes from. */
#pragma once

#include "core/filters/convolve/kernel.h"
#include "plugin/procedure.h"

/* Whether the call's `shape` is this one. */
gboolean acuity_call_has_shape (const AcuityCall *call, const char *nick);

/* An `add_inputs`, for the kernel's layer. */
gboolean acuity_add_kernel_layer (const AcuityCall *call, GPtrArray *inputs, GError **error);

/* For a `make_storable`. The call's `kernel` becomes a typed matrix if it is from a file or a
 * layer, or if `is_fixed`. */
gboolean acuity_store_kernel (const AcuityCall *call, const AcuityKernel *kernel, gboolean is_fixed,
                              GObject *values, GError **error);
