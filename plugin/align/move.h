/* Moving the aligned layers: compute first, commit last. They stay the same layers, so that their
 * settings and a script's handles on them last. */
#pragma once

#include "plugin/align/roster.h"
#include "plugin/session.h"
#include "plugin/shown.h"

typedef struct
{
  AcuitySession *session;
  const AcuityRoster *roster;
  AcuityShown *shown;
  AcuityCanvasRule rule;
  AcuityRect canvas; /* In the image's coordinates before the move. */
  int reference;
  GArray *parcels;
  GPtrArray *baked; /* The layers whose live filters cannot follow them, and become pixels. */
} AcuityMove;

/* Resamples the layers and their masks, and changes nothing in the image. `move` has its session,
 * its roster and its `shown`, and the canvas as it is. The session's last order found the
 * alignments. */
gboolean acuity_move_prepare (AcuityMove *move, const AcuityAlignment *alignments,
                              const AcuityAlignSettings *settings, AcuityJob *job, GError **error);
/* Within an undo group. */
void acuity_move_commit (AcuityMove *move);
void acuity_move_clear (AcuityMove *move);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityMove, acuity_move_clear)
