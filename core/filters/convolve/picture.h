#pragma once

#include "core/filters/convolve/kernel.h"

/* `size` x `size` pixels of 8-bit RGBA: black for zero, towards white for positive weights and blue
 * for negative ones, and clear beside a kernel that is not square. */
guint8 *acuity_kernel_picture (const AcuityKernel *kernel, int size);
