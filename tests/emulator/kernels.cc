/* Acuity's kernels, compiled for the processor. */
#include "tests/emulator/device.h"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "cuda/convolve/direct.cu"
#include "cuda/convolve/fft.cu"
#include "cuda/convolve/response.cu"
#include "cuda/pixels/pixels.cu"
// NOLINTEND(bugprone-suspicious-include)
