/* From the points that tiles find, in any order, to the sorted result. */
#pragma once

#include "core/lib/sift/arena.h"
#include "core/lib/sift/keypoints.h"

/* One tile's points. */
typedef struct
{
  int count;
  guint8 *descriptors; /* Or NULL. */
  gsize descriptor_size;
  float top, bottom; /* Of the points' y. */
  AcuityKeypoint points[];
} AcuitySiftBatch;

AcuitySiftBatch *acuity_sift_batch_new (AcuitySiftArena *arena, int count, gsize descriptor_size,
                                        GError **error);

static inline void
acuity_sift_batch_set (AcuitySiftBatch *batch, int index, AcuityKeypoint point)
{
  batch->points[index] = point;
  batch->top = MIN (batch->top, point.y);
  batch->bottom = MAX (batch->bottom, point.y);
}

/* Descriptors stay in their batches until it is known which are kept, and in what order. */
typedef struct
{
  AcuityKeypoint point;
  const guint8 *descriptor;
} AcuitySiftEntry;

typedef struct
{
  AcuitySiftEntry *entries;
  int count;
} AcuitySiftHarvest;

/* Sorts the batches' points, which lie in `bounds`, and keeps one of any that are equal. */
gboolean acuity_sift_harvest_init (AcuitySiftHarvest *harvest, AcuitySiftArena *arena,
                                   const GPtrArray *batches, AcuityRect bounds, int threads,
                                   GError **error);

/* Asks about each point in its order. */
void acuity_sift_harvest_filter (AcuitySiftHarvest *harvest,
                                 gboolean (*keep) (const AcuityKeypoint *point, gpointer data),
                                 gpointer data);

/* Keeps at most `count` points, strong ones that are spread out. */
gboolean acuity_sift_harvest_thin (AcuitySiftHarvest *harvest, int count, GError **error);

AcuityKeypoints *acuity_sift_harvest_finish (const AcuitySiftHarvest *harvest,
                                             AcuityDescriptor kind, int threads, GError **error);
