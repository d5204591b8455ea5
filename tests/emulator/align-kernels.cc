/* Alignment's kernels, compiled for the processor. */
#include "tests/emulator/device.h"

// NOLINTNEXTLINE(bugprone-suspicious-include)
#include "cuda/align/align.cu"
