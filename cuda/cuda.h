/* The CUDA back end. It loads the driver at run time, so it is harmless where there is none. */
#pragma once

#include "core/backend.h"

/* Never NULL, and starts nothing. Without a usable card, its lanes fail with ACUITY_ERROR_NO_GPU.
 */
const AcuityBackend *acuity_cuda_backend (void);
