#include "core/memory.h"

#include "core/error.h"

#ifdef __linux__
#include <sys/mman.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#define MIB ((gsize)1 << 20)
#define PAGE 4096
#define HUGE_PAGE (2 * MIB)
#define ALIGNMENT 64

/* Each stays under 1 GB, the card's with its context. Tiles always get `least_room`, or a job with
 * much resident data would crawl. */
static struct
{
  gsize budget, least_room;
  gsize used, idle;
} pools[] = {
  [ACUITY_POOL_HOST] = { 900 * MIB, 256 * MIB },
  [ACUITY_POOL_CARD] = { 448 * MIB, 128 * MIB },
};

static GMutex keepers_lock;
static GHashTable *keepers; /* From owner to function. */

/* ---- Evicting ---- */

void
acuity_memory_add_keeper (AcuityEvictFunc evict, gpointer owner)
{
  G_MUTEX_AUTO_LOCK (&keepers_lock, locker);

  if (!keepers)
    keepers = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (keepers, owner, (gpointer)evict);
}

void
acuity_memory_remove_keeper (gpointer owner)
{
  G_MUTEX_AUTO_LOCK (&keepers_lock, locker);

  g_hash_table_remove (keepers, owner);
}

static void
ask_keeper (gpointer owner, gpointer evict, gpointer pool)
{
  ((AcuityEvictFunc)evict) (GPOINTER_TO_INT (pool), owner);
}

static void
evict (AcuityPool pool)
{
  G_MUTEX_AUTO_LOCK (&keepers_lock, locker);

  if (keepers)
    g_hash_table_foreach (keepers, ask_keeper, GINT_TO_POINTER (pool));
}

void
acuity_memory_give_back (void)
{
  evict (ACUITY_POOL_CARD);
  evict (ACUITY_POOL_HOST);
#ifdef __GLIBC__
  malloc_trim (0);
#endif
}

/* ---- Counting ---- */

gsize
acuity_memory_used (AcuityPool pool)
{
  return g_atomic_pointer_get (&pools[pool].used);
}

gboolean
acuity_memory_is_over (AcuityPool pool)
{
  return acuity_memory_used (pool) > pools[pool].budget;
}

gsize
acuity_memory_room (AcuityPool pool)
{
  gssize busy = acuity_memory_used (pool) - g_atomic_pointer_get (&pools[pool].idle);

  return MAX ((gssize)pools[pool].budget - busy, (gssize)pools[pool].least_room);
}

void
acuity_memory_take (AcuityPool pool, gsize bytes)
{
  g_atomic_pointer_add (&pools[pool].used, bytes);
  if (acuity_memory_is_over (pool))
    evict (pool);
}

void
acuity_memory_return (AcuityPool pool, gsize bytes)
{
  g_atomic_pointer_add (&pools[pool].used, -(gssize)bytes);
}

void
acuity_memory_count_idle (AcuityPool pool, gssize bytes)
{
  g_atomic_pointer_add (&pools[pool].idle, bytes);
}

/* ---- The host's memory ---- */

/* g_aligned_alloc() aborts where memory runs out, so a block is aligned by hand, behind this. */
typedef struct
{
  gpointer block;
  gsize bytes;
} Header;

gpointer
acuity_host_allocate (gsize bytes, GError **error)
{
  guint8 *block = g_try_malloc (bytes + sizeof (Header) + ALIGNMENT);
  guint8 *aligned;

  if (!block)
    {
      g_autofree char *size = g_format_size (bytes);

      g_set_error (error, ACUITY_ERROR, ACUITY_ERROR_MEMORY,
                   _ ("There is not enough memory: %s more was needed."), size);
      return NULL;
    }
  acuity_memory_take (ACUITY_POOL_HOST, bytes);
#ifdef MADV_HUGEPAGE
  /* The first touch of a small page costs more than the work on it. */
  if (bytes >= HUGE_PAGE)
    madvise (block - (guintptr)block % PAGE, bytes, MADV_HUGEPAGE);
#endif
  aligned = block + sizeof (Header);
  aligned += ALIGNMENT - (guintptr)aligned % ALIGNMENT;
  ((Header *)aligned)[-1] = (Header){ block, bytes };
  return aligned;
}

gpointer
acuity_host_allocate_zeros (gsize bytes, GError **error)
{
  gpointer memory = acuity_host_allocate (bytes, error);

  return memory ? memset (memory, 0, bytes) : NULL;
}

void
acuity_host_release (gpointer memory)
{
  if (!memory)
    return;
  acuity_memory_return (ACUITY_POOL_HOST, ((Header *)memory)[-1].bytes);
  g_free (((Header *)memory)[-1].block);
}

GBytes *
acuity_host_bytes (gpointer memory, gsize bytes)
{
  return g_bytes_new_with_free_func (memory, bytes, acuity_host_release, memory);
}
