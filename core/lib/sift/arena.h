/* Host memory that lasts for one search. Touching a new page costs more than the card takes to fill
 * it, so the memory waits for the next search, like a lane's, until acuity_memory_give_back(). */
#pragma once

#include "core/lane.h"

typedef struct
{
  AcuityLane *lane;
  GMutex lock;
  guint8 *free;
  gsize left;
} AcuitySiftArena;

void acuity_sift_arena_init (AcuitySiftArena *arena);
void acuity_sift_arena_clear (AcuitySiftArena *arena);

/* Aligned and uninitialised, or NULL and ACUITY_ERROR_MEMORY. For any thread. */
gpointer acuity_sift_arena_take (AcuitySiftArena *arena, gsize bytes, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuitySiftArena, acuity_sift_arena_clear)
