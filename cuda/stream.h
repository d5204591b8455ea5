/* A lane on the card: its stream, its copies and its launches. All of these do nothing on a failed
 * lane. */
#pragma once

#include "core/lane.h"
#include "cuda/kernel.h"

void acuity_cuda_add_lane_functions (AcuityBackend *backend);

/* Copies rows from the host into new scratch on the card, where they follow each other closely.
 * The host's memory is free for other use on return. */
gpointer acuity_cuda_upload_rows (AcuityLane *lane, const void *from, gsize stride, gsize row_bytes,
                                  int rows);
/* The other way; complete on return. */
void acuity_cuda_download_rows (AcuityLane *lane, const void *from, void *to, gsize stride,
                                gsize row_bytes, int rows);

static inline gpointer
acuity_cuda_upload (AcuityLane *lane, const void *from, gsize bytes)
{
  return acuity_cuda_upload_rows (lane, from, bytes, bytes, 1);
}

static inline void
acuity_cuda_download (AcuityLane *lane, const void *from, void *to, gsize bytes)
{
  acuity_cuda_download_rows (lane, from, to, bytes, bytes, 1);
}

void acuity_cuda_clear (AcuityLane *lane, gpointer memory, gsize bytes);

/* Counted in blocks. */
typedef struct
{
  int x, y, z;
} AcuityGrid;

static inline AcuityGrid
acuity_grid_over (int width, int height, int block_width, int block_height)
{
  return (AcuityGrid){ acuity_divide_up (width, block_width),
                       acuity_divide_up (height, block_height), 1 };
}

/* Every kernel takes one structure, and has blocks of one dimension. `kernel` is a literal,
 * "FILE.FUNCTION". */
void acuity_cuda_launch (AcuityLane *lane, const char *kernel, AcuityGrid grid, int threads,
                         const void *arguments);

/* For a kernel that calls acuity_own_pixel(). */
static inline void
acuity_cuda_launch_for_pixels (AcuityLane *lane, const char *kernel, const AcuityImage *image,
                               const void *arguments)
{
  AcuityGrid grid = acuity_grid_over (image->width, image->height, ACUITY_PIXEL_BLOCK_WIDTH,
                                      ACUITY_PIXEL_BLOCK_HEIGHT);

  acuity_cuda_launch (lane, kernel, grid, ACUITY_THREADS, arguments);
}

/* The groups of stages. */
void acuity_cuda_add_pixel_stages (AcuityBackend *backend);
void acuity_cuda_add_convolve_stages (AcuityConvolveStages *stages);
void acuity_cuda_add_render_stages (AcuityRenderStages *stages);
void acuity_cuda_add_sift_stages (AcuitySiftStages *stages);
void acuity_cuda_add_align_stages (AcuityAlignStages *stages);
void acuity_cuda_add_stack_stages (AcuityStackStages *stages);
void acuity_cuda_add_photo_stages (AcuityPhotoStages *stages);
