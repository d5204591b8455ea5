/* The kernels of Stack Layers, compiled for the processor. */
#include "tests/emulator/device.h"

#include "cuda/stack/stack.cu" // NOLINT(bugprone-suspicious-include)
