#include "core/lane.h"

#include "core/error.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#define PAGE 4096
#define HUGE_PAGE ((gsize)2 << 20)

static GMutex idle_lock;
static GSList *idle_lanes;

/* g_aligned_alloc() aborts where memory runs out, so the block is aligned by hand, with its true
 * start kept just before it. */
gpointer
acuity_host_allocate (gsize bytes, GError **error)
{
  const gsize alignment = 64;
  guint8 *block = g_try_malloc (bytes + alignment);
  guint8 *aligned;

  if (!block)
    {
      g_autofree char *size = g_format_size (bytes);

      g_set_error (error, ACUITY_ERROR, ACUITY_ERROR_MEMORY,
                   _ ("There is not enough memory: %s more was needed."), size);
      return NULL;
    }
#ifdef MADV_HUGEPAGE
  /* A plug-in lives for one call, and pays for the first touch of every page. */
  if (bytes >= HUGE_PAGE)
    madvise (block - (guintptr)block % PAGE, bytes, MADV_HUGEPAGE);
#endif
  aligned = block + alignment - (guintptr)block % alignment;
  ((gpointer *)aligned)[-1] = block;
  return aligned;
}

void
acuity_host_release (gpointer memory)
{
  if (memory)
    g_free (((gpointer *)memory)[-1]);
}

static void
lane_free (gpointer data)
{
  AcuityLane *lane = data;

  lane->backend->close_lane (lane);
  for (guint i = 0; i < lane->scratch->len; i++)
    lane->backend->release (g_array_index (lane->scratch, AcuityAllocation, i).memory);
  for (int i = 0; i < ACUITY_N_HOST_BUFFERS; i++)
    acuity_host_release (lane->host[i].memory);
  g_array_unref (lane->scratch);
  g_clear_error (&lane->error);
  g_free (lane);
}

static AcuityLane *
take_idle_lane (const AcuityBackend *backend)
{
  G_MUTEX_AUTO_LOCK (&idle_lock, locker);

  for (GSList *link = idle_lanes; link; link = link->next)
    {
      AcuityLane *lane = link->data;

      if (lane->backend == backend)
        {
          idle_lanes = g_slist_delete_link (idle_lanes, link);
          return lane;
        }
    }
  return NULL;
}

AcuityLane *
acuity_lane_acquire (const AcuityBackend *backend)
{
  AcuityLane *lane = take_idle_lane (backend);

  if (!lane)
    {
      lane = g_new0 (AcuityLane, 1);
      lane->backend = backend;
      lane->scratch = g_array_new (FALSE, TRUE, sizeof (AcuityAllocation));
      backend->open_lane (lane);
    }
  lane->threads = 1;
  lane->cancellable = NULL;
  lane->scratch_used = 0;
  return lane;
}

void
acuity_lane_release (AcuityLane *lane)
{
  if (!acuity_lane_ok (lane))
    {
      lane_free (lane);
      return;
    }
  g_mutex_lock (&idle_lock);
  idle_lanes = g_slist_prepend (idle_lanes, lane);
  g_mutex_unlock (&idle_lock);
}

void
acuity_lanes_trim (void)
{
  GSList *lanes;

  g_mutex_lock (&idle_lock);
  lanes = g_steal_pointer (&idle_lanes);
  g_mutex_unlock (&idle_lock);
  g_slist_free_full (lanes, lane_free);
}

void
acuity_lane_fail (AcuityLane *lane, GError *error)
{
  if (acuity_lane_ok (lane))
    lane->error = error;
  else
    g_error_free (error);
}

gboolean
acuity_lane_poll (AcuityLane *lane)
{
  if (g_cancellable_is_cancelled (lane->cancellable))
    acuity_lane_fail (lane, acuity_error_new_cancelled ());
  return acuity_lane_ok (lane);
}

gpointer
acuity_lane_scratch (AcuityLane *lane, gsize bytes)
{
  AcuityAllocation *slot;

  if (!acuity_lane_ok (lane))
    return NULL;
  if (lane->scratch_used == lane->scratch->len)
    g_array_set_size (lane->scratch, lane->scratch_used + 1);
  slot = &g_array_index (lane->scratch, AcuityAllocation, lane->scratch_used++);
  if (slot->bytes < bytes)
    {
      if (slot->memory)
        lane->backend->wait (lane); /* Queued stages may still use it. */
      lane->backend->release (slot->memory);
      *slot = (AcuityAllocation){ lane->backend->allocate (lane, bytes), bytes };
    }
  return slot->memory;
}

gpointer
acuity_lane_host_buffer (AcuityLane *lane, AcuityHostBuffer which, gsize bytes)
{
  AcuityAllocation *slot = &lane->host[which];

  if (!acuity_lane_ok (lane))
    return NULL;
  if (slot->bytes < bytes)
    {
      acuity_host_release (slot->memory);
      *slot = (AcuityAllocation){ acuity_host_allocate (bytes, &lane->error), bytes };
    }
  return slot->memory;
}

/* An odd number of groups keeps the rows of one column out of each other's cache sets. */
static gsize
pitch_for (int width)
{
  return (gsize)(acuity_divide_up (width, ACUITY_ROW_GROUP) | 1) * ACUITY_ROW_GROUP;
}

gsize
acuity_image_bytes (int width, int height, int planes)
{
  return (pitch_for (width) * height * planes + ACUITY_ROW_GROUP) * sizeof (float);
}

AcuityImage
acuity_lane_image (AcuityLane *lane, int width, int height, int planes)
{
  return (AcuityImage){
    .data = acuity_lane_scratch (lane, acuity_image_bytes (width, height, planes)),
    .width = width,
    .height = height,
    .planes = planes,
    .pitch = pitch_for (width),
    .plane_size = pitch_for (width) * height,
  };
}
