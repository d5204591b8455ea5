/* Acuity's kernels, compiled for the processor. */
#include "tests/emulator/device.h"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "cuda/kernels/direct.cu"
#include "cuda/kernels/fft.cu"
#include "cuda/kernels/pixels.cu"
#include "cuda/kernels/response.cu"
// NOLINTEND(bugprone-suspicious-include)
