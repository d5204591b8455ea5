/* A denoised frame of an animation, in memory, with what steadying needs of it. */
#pragma once

#include "core/filters/render/steady.h"
#include "plugin/render/frames.h"

typedef struct
{
  AcuityFrame frame;     /* It keeps no image. */
  AcuityMoment *moments; /* For each of its colours. Without a vector pass, one has no motion. */
  GPtrArray *memory;
} AcuityStill;

/* Whether any of an open frame's colours has a vector pass. */
gboolean acuity_frame_moves (const AcuityFrame *frame);

/* Takes a filtered frame, and leaves it zeroed. */
AcuityStill *acuity_still_new (AcuityFrame *frame, GError **error);
void acuity_still_free (AcuityStill *still);

/* Writes the one in the middle, as acuity_frame_write() does. A missing one is NULL. */
gboolean acuity_still_write (const AcuityStill *const stills[2 * ACUITY_STEADY_REACH + 1],
                             FILE *stream, int bits, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityStill, acuity_still_free)
