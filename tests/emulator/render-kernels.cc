/* The render denoiser's kernels, compiled for the processor. */
#include "tests/emulator/device.h"

#include "cuda/render/render.cu" // NOLINT(bugprone-suspicious-include)
