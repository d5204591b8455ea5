/* SIFT's kernels, compiled for the processor. */
#include "tests/emulator/device.h"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "cuda/sift/sift_images.cu"
#include "cuda/sift/sift_points.cu"
// NOLINTEND(bugprone-suspicious-include)
