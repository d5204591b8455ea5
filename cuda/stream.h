/* A lane on the card: its stream, its copies and its launches. All of these do nothing on a failed
 * lane. */
#pragma once

#include "core/lane.h"
#include "cuda/kernel.h"

/* See AcuityBackend. */
void acuity_cuda_open_lane (AcuityLane *lane);
void acuity_cuda_close_lane (AcuityLane *lane);
void acuity_cuda_wait (AcuityLane *lane);
gpointer acuity_cuda_allocate (AcuityLane *lane, gsize bytes);
void acuity_cuda_release (gpointer memory);

/* Bytes a second, from pinned memory. */
double acuity_cuda_time_bus (AcuityLane *lane);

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

/* Windows resets a card whose launch takes 2 s, and so may Linux where it drives a display. So a
 * heavy kernel takes an area in bands, with about `places` for each of the card's multiprocessors.
 * Takes the next band off `rest`; false once that is empty. */
gboolean acuity_cuda_next_band (AcuityRect *rest, int places, AcuityRect *band);

/* For a kernel that calls acuity_own_pixel(). */
static inline void
acuity_cuda_launch_for_pixels (AcuityLane *lane, const char *kernel, const AcuityImage *image,
                               const void *arguments)
{
  AcuityGrid grid = acuity_grid_over (image->width, image->height, ACUITY_PIXEL_BLOCK_WIDTH,
                                      ACUITY_PIXEL_BLOCK_HEIGHT);

  acuity_cuda_launch (lane, kernel, grid, ACUITY_THREADS, arguments);
}

/* Defines run_NAME(), for an ACUITY_PIXEL_KERNEL. */
#define ACUITY_DEFINE_PIXEL_LAUNCH(name, Args, kernel)                                             \
  static void run_##name (AcuityLane *lane, const Args *args)                                      \
  {                                                                                                \
    if (acuity_lane_poll (lane))                                                                   \
      acuity_cuda_launch_for_pixels (lane, kernel, &args->to, args);                               \
  }
