/* Convolve, twice: by the core, and straight from the manual's definitions in double precision. */
#pragma once

#include "core/filters/convolve/convolve.h"
#include "tests/core/support.h"

/* Uniform in [low, 1); the product of a row and a column if `separable`. */
AcuityKernel *kernel_new_random (int width, int height, double low, gboolean separable);

/* The defaults, with nothing to free. */
AcuityConvolveSettings default_settings (void);

/* Shares no code with the core. */
Picture *convolve_reference (const Picture *picture, const AcuityKernel *kernel,
                             const AcuityConvolveSettings *settings);

/* With a NULL `backend`, the settings choose it. `job` may be NULL. */
Picture *convolve_core (const Picture *picture, const AcuityKernel *kernel,
                        const AcuityConvolveSettings *settings, const AcuityBackend *backend,
                        AcuityMethodKind method, AcuityJob *job, GError **error);

/* The same for `area` of any surfaces. */
gboolean convolve_surface (const AcuityKernel *kernel, AcuityConvolveSettings settings,
                           AcuityMethodKind method, AcuityLayer source, const AcuitySurface *sink,
                           AcuityRect area, const AcuityBackend *backend, AcuityJob *job,
                           GError **error);
