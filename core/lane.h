/* A lane is one thread's use of a back end: a queue of stages, and scratch memory that one tile
 * leaves to the next. */
#pragma once

#include "core/backend.h"
#include "core/memory.h"

#include <gio/gio.h>

typedef struct
{
  gpointer memory;
  gsize bytes;
} AcuityAllocation;

typedef enum
{
  ACUITY_HOST_INPUT,
  ACUITY_HOST_OUTPUT,
  ACUITY_HOST_FLOATS,
  ACUITY_N_HOST_BUFFERS,
} AcuityHostBuffer;

struct AcuityLane
{
  const AcuityBackend *backend;
  gpointer backend_data;
  int threads;   /* How many threads one CPU stage may use. */
  GError *error; /* The first failure. */
  GCancellable *cancellable;

  GArray *scratch; /* AcuityAllocation */
  guint scratch_used;
  AcuityAllocation host[ACUITY_N_HOST_BUFFERS];
};

/* Takes an idle lane or opens a new one. Never NULL; see acuity_lane_ok(). */
AcuityLane *acuity_lane_acquire (const AcuityBackend *backend);
/* Keeps a lane that has not failed for the next job, with its memory, until that is evicted. */
void acuity_lane_release (AcuityLane *lane);

static inline AcuityPool
acuity_backend_pool (const AcuityBackend *backend)
{
  return backend->is_gpu ? ACUITY_POOL_CARD : ACUITY_POOL_HOST;
}

/* Device memory that is no scratch, and may outlast the lane. A failed lane gives none. */
AcuityAllocation acuity_lane_allocate (AcuityLane *lane, gsize bytes);
void acuity_allocation_clear (AcuityAllocation *allocation, const AcuityBackend *backend);

/* Takes `error`; only a lane's first is kept. */
void acuity_lane_fail (AcuityLane *lane, GError *error);

static inline gboolean
acuity_lane_ok (const AcuityLane *lane)
{
  return lane->error == NULL;
}

static inline gboolean
acuity_lane_check (const AcuityLane *lane, GError **error)
{
  if (lane->error)
    g_propagate_error (error, g_error_copy (lane->error));
  return lane->error == NULL;
}

/* Fails the lane if its job was cancelled, and returns whether it is still well. */
gboolean acuity_lane_poll (AcuityLane *lane);

/* Uninitialised device memory, aligned for any vector, or NULL on a failed lane. Scratch is a
 * stack: it lasts until acuity_lane_rewind() is given a mark taken before it. */
gpointer acuity_lane_scratch (AcuityLane *lane, gsize bytes);
AcuityImage acuity_lane_image (AcuityLane *lane, int width, int height, int planes);

static inline guint
acuity_lane_mark (const AcuityLane *lane)
{
  return lane->scratch_used;
}

static inline void
acuity_lane_rewind (AcuityLane *lane, guint mark)
{
  lane->scratch_used = mark;
}

/* One of the lane's buffers in host memory, or NULL on a failed lane. */
gpointer acuity_lane_host_buffer (AcuityLane *lane, AcuityHostBuffer which, gsize bytes);

/* Views of some of an image's planes or pixels. A failed lane's images have no memory. */
static inline AcuityImage
acuity_planes (AcuityImage image, int first, int count)
{
  image.data = image.data ? acuity_row (&image, first, 0) : NULL;
  image.planes = count;
  return image;
}

static inline AcuityImage
acuity_image_crop (AcuityImage image, AcuityRect part)
{
  image.data = image.data ? acuity_row (&image, 0, part.y) + part.x : NULL;
  image.width = part.width;
  image.height = part.height;
  return image;
}

/* What acuity_lane_image() takes. */
gsize acuity_image_bytes (int width, int height, int planes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityLane, acuity_lane_release)
