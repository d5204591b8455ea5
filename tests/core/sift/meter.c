#include "tests/core/sift/meter.h"

#include "core/lane.h"

static GMutex lock;
static const AcuityBackend *wrapped;
static GHashTable *sizes;
static gsize now, peak;

static gpointer
allocate (AcuityLane *lane, gsize bytes)
{
  gpointer memory = wrapped->allocate (lane, bytes);
  G_MUTEX_AUTO_LOCK (&lock, locker);

  g_hash_table_insert (sizes, memory, GSIZE_TO_POINTER (bytes));
  now += bytes;
  peak = MAX (peak, now);
  return memory;
}

static void
release (gpointer memory)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);

  now -= GPOINTER_TO_SIZE (g_hash_table_lookup (sizes, memory));
  wrapped->release (memory);
}

const AcuityBackend *
meter_wrap (const AcuityBackend *inner)
{
  static AcuityBackend meter;

  acuity_memory_give_back ();
  if (!sizes)
    sizes = g_hash_table_new (NULL, NULL);
  wrapped = inner;
  peak = 0;
  meter = *inner;
  meter.allocate = allocate;
  meter.release = release;
  return &meter;
}

gsize
meter_peak (void)
{
  return peak;
}
