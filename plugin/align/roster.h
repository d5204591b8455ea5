/* The layers that take part in an alignment. */
#pragma once

#include "core/filters/align/align.h"

#include <libgimp/gimp.h>

/* Each layer once, from the top of the image down. */
typedef struct
{
  GimpImage *image;
  int count;
  GimpLayer **layers; /* Ends with NULL. */
  AcuityRect *places;
} AcuityRoster;

/* Of `drawables`, and of `reference` unless that is NULL. Refuses what cannot be aligned. */
gboolean acuity_roster_init (AcuityRoster *roster, GimpImage *image, GimpDrawable **drawables,
                             GimpLayer *reference, GError **error);
void acuity_roster_clear (AcuityRoster *roster);

/* The layer's index, or -1. */
int acuity_roster_find (const AcuityRoster *roster, gconstpointer layer);

/* The layer, its mask or a group around it, whose pixels or position are locked; or NULL. */
GimpItem *acuity_find_move_lock (GimpLayer *layer);
