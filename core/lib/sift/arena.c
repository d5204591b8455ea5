#include "core/lib/sift/arena.h"

#define CHUNK ((gsize)16 << 20)

/* A table of its own keeps these lanes apart from those that compute. */
static gpointer
backend_new (gpointer unused)
{
  static AcuityBackend backend;

  backend = *acuity_cpu_backend ();
  return &backend;
}

void
acuity_sift_arena_init (AcuitySiftArena *arena)
{
  static GOnce backend = G_ONCE_INIT;

  *arena = (AcuitySiftArena){ acuity_lane_acquire (g_once (&backend, backend_new, NULL)) };
  g_mutex_init (&arena->lock);
}

void
acuity_sift_arena_clear (AcuitySiftArena *arena)
{
  acuity_lane_release (arena->lane);
  g_mutex_clear (&arena->lock);
}

gpointer
acuity_sift_arena_take (AcuitySiftArena *arena, gsize bytes, GError **error)
{
  G_MUTEX_AUTO_LOCK (&arena->lock, locker);

  bytes = bytes / 64 * 64 + 64;
  if (bytes > arena->left)
    {
      arena->left = MAX (bytes, CHUNK);
      arena->free = acuity_lane_scratch (arena->lane, arena->left);
    }
  if (!acuity_lane_ok (arena->lane))
    {
      g_propagate_error (error, g_error_copy (arena->lane->error));
      return NULL;
    }
  arena->left -= bytes;
  arena->free += bytes;
  return arena->free - bytes;
}
