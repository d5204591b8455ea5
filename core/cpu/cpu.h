/* The CPU back ends: the same stages, compiled once for each instruction set. */
#pragma once

#include "core/backend.h"

/* Those that this processor can run, plainest first, ending with NULL. */
const AcuityBackend *const *acuity_cpu_backends (void);

/* The fastest of them, or the one that the variable ACUITY_CPU names. */
const AcuityBackend *acuity_cpu_backend (void);
