/* The blocks of the render denoiser's kernels: a warp across, and some rows down. */
#pragma once

#include "core/filters/render/stages.h"
#include "cuda/kernel.h"

#define ACUITY_RENDER_BLOCK_WIDTH 32
#define ACUITY_RENDER_BLOCK_HEIGHT 4
#define ACUITY_RENDER_THREADS (ACUITY_RENDER_BLOCK_WIDTH * ACUITY_RENDER_BLOCK_HEIGHT)
