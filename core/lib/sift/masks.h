/* Where points may not lie: outside the selection, and near hidden pixels. */
#pragma once

#include "core/lib/sift/harvest.h"
#include "core/surface.h"

/* One bit for each pixel of `bounds`, as the stage `mark_hidden` writes them. */
typedef struct
{
  AcuityRect bounds;
  guint32 *words;
  gsize pitch;
} AcuitySiftHidden;

static inline gsize
acuity_sift_hidden_bytes (const AcuitySiftHidden *hidden)
{
  return hidden->pitch * hidden->bounds.height * sizeof *hidden->words;
}

/* Drops the points that the edge of a hidden area could have made. */
void acuity_sift_drop_hidden (AcuitySiftHarvest *harvest, const AcuitySiftHidden *hidden);

/* Keeps the points in `area` whose pixel is at least half selected. `selection` has one byte a
 * pixel, is read on this thread, and may be NULL. */
gboolean acuity_sift_keep_selected (AcuitySiftHarvest *harvest, AcuityRect area,
                                    const AcuitySurface *selection, GError **error);
