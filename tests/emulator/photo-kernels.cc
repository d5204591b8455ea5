/* The photo denoiser's kernels, compiled for the processor. */
#include "tests/emulator/device.h"

#include "cuda/photo/photo.cu" // NOLINT(bugprone-suspicious-include)
