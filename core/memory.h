/* The process has one budget for the host's memory and one for the card's. All that grows with a
 * job is counted, and what is only kept for the next job gives way. */
#pragma once

#include <glib.h>

typedef enum
{
  ACUITY_POOL_HOST,
  ACUITY_POOL_CARD,
  ACUITY_N_POOLS,
} AcuityPool;

/* Aligned for any vector, or NULL and ACUITY_ERROR_MEMORY. It is not initialised. */
gpointer acuity_host_allocate (gsize bytes, GError **error);
gpointer acuity_host_allocate_zeros (gsize bytes, GError **error);
void acuity_host_release (gpointer memory);
/* Takes such memory. */
GBytes *acuity_host_bytes (gpointer memory, gsize bytes);

static inline void
acuity_host_clear (gpointer variable)
{
  acuity_host_release (*(gpointer *)variable);
}

/* As g_autofree, for such memory. */
#define acuity_autorelease __attribute__ ((cleanup (acuity_host_clear)))

/* Counts other memory. It first evicts, if the pool would go over its budget. */
void acuity_memory_take (AcuityPool pool, gsize bytes);
void acuity_memory_return (AcuityPool pool, gsize bytes);
/* How much more of what is counted, or less, only waits for the next job. */
void acuity_memory_count_idle (AcuityPool pool, gssize bytes);

gsize acuity_memory_used (AcuityPool pool);
gboolean acuity_memory_is_over (AcuityPool pool);
/* What a job's tiles may take, beside resident data and other jobs. */
gsize acuity_memory_room (AcuityPool pool);

/* Frees what its owner keeps in a pool and is not using. It may be called on any thread, and from
 * within an allocation, so it allocates nothing and waits for no job. */
typedef void (*AcuityEvictFunc) (AcuityPool pool, gpointer owner);

void acuity_memory_add_keeper (AcuityEvictFunc evict, gpointer owner);
/* `evict` is not running on return. */
void acuity_memory_remove_keeper (gpointer owner);

/* Evicts all that can be, and hands the freed pages to the system. */
void acuity_memory_give_back (void);
