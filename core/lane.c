#include "core/lane.h"

#include "core/error.h"

static GMutex idle_lock;
static GSList *idle_lanes;

AcuityAllocation
acuity_lane_allocate (AcuityLane *lane, gsize bytes)
{
  AcuityAllocation allocation = { NULL, bytes };

  if (lane->backend->is_gpu)
    acuity_memory_take (ACUITY_POOL_CARD, bytes);
  allocation.memory = lane->backend->allocate (lane, bytes);
  if (!allocation.memory)
    acuity_allocation_clear (&allocation, lane->backend);
  return allocation;
}

void
acuity_allocation_clear (AcuityAllocation *allocation, const AcuityBackend *backend)
{
  backend->release (allocation->memory);
  if (backend->is_gpu)
    acuity_memory_return (ACUITY_POOL_CARD, allocation->bytes);
  *allocation = (AcuityAllocation){ NULL };
}

/* ---- Idle lanes ---- */

static void
lane_free (gpointer data)
{
  AcuityLane *lane = data;

  lane->backend->close_lane (lane);
  for (guint i = 0; i < lane->scratch->len; i++)
    acuity_allocation_clear (&g_array_index (lane->scratch, AcuityAllocation, i), lane->backend);
  for (int i = 0; i < ACUITY_N_HOST_BUFFERS; i++)
    acuity_host_release (lane->host[i].memory);
  g_array_unref (lane->scratch);
  g_clear_error (&lane->error);
  g_free (lane);
}

static void
count_idle (const AcuityLane *lane, gssize sign)
{
  for (guint i = 0; i < lane->scratch->len; i++)
    acuity_memory_count_idle (acuity_backend_pool (lane->backend),
                              sign * g_array_index (lane->scratch, AcuityAllocation, i).bytes);
  for (int i = 0; i < ACUITY_N_HOST_BUFFERS; i++)
    acuity_memory_count_idle (ACUITY_POOL_HOST, sign * lane->host[i].bytes);
}

/* One of `backend`, or where that is NULL, any whose scratch is in `pool`. */
static AcuityLane *
take_idle_lane (const AcuityBackend *backend, AcuityPool pool)
{
  G_MUTEX_AUTO_LOCK (&idle_lock, locker);

  for (GSList *link = idle_lanes; link; link = link->next)
    {
      AcuityLane *lane = link->data;

      if (backend ? lane->backend == backend : acuity_backend_pool (lane->backend) == pool)
        {
          idle_lanes = g_slist_delete_link (idle_lanes, link);
          count_idle (lane, -1);
          return lane;
        }
    }
  return NULL;
}

static void
evict (AcuityPool pool, gpointer unused)
{
  for (AcuityLane *lane; (lane = take_idle_lane (NULL, pool));)
    lane_free (lane);
}

AcuityLane *
acuity_lane_acquire (const AcuityBackend *backend)
{
  AcuityLane *lane = take_idle_lane (backend, acuity_backend_pool (backend));

  if (!lane)
    {
      acuity_memory_add_keeper (evict, (gpointer)&idle_lanes);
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
  if (!acuity_lane_ok (lane) || lane->backend->get_state () != ACUITY_BACKEND_READY)
    {
      lane_free (lane);
      return;
    }
  g_mutex_lock (&idle_lock);
  count_idle (lane, 1);
  idle_lanes = g_slist_prepend (idle_lanes, lane);
  g_mutex_unlock (&idle_lock);
}

/* ---- A lane at work ---- */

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

/* What another filter left is used again, unless it is far too large and memory is short. */
static gboolean
suits (const AcuityAllocation *slot, gsize bytes, AcuityPool pool)
{
  return slot->bytes >= bytes
         && (slot->bytes < 2 * bytes + ((gsize)4 << 20) || !acuity_memory_is_over (pool));
}

gpointer
acuity_lane_scratch (AcuityLane *lane, gsize bytes)
{
  AcuityAllocation *slot;

  if (!acuity_lane_ok (lane))
    return NULL;
  bytes = MAX (bytes, 1); /* CUDA refuses to allocate nothing. */
  if (lane->scratch_used == lane->scratch->len)
    g_array_set_size (lane->scratch, lane->scratch_used + 1);
  slot = &g_array_index (lane->scratch, AcuityAllocation, lane->scratch_used++);
  if (!suits (slot, bytes, acuity_backend_pool (lane->backend)))
    {
      if (slot->memory)
        lane->backend->wait (lane); /* Queued stages may still use it. */
      acuity_allocation_clear (slot, lane->backend);
      *slot = acuity_lane_allocate (lane, bytes);
    }
  return slot->memory;
}

gpointer
acuity_lane_host_buffer (AcuityLane *lane, AcuityHostBuffer which, gsize bytes)
{
  AcuityAllocation *slot = &lane->host[which];

  if (!acuity_lane_ok (lane))
    return NULL;
  if (!suits (slot, bytes, ACUITY_POOL_HOST))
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
