/* The cheapest cut through a grid. */
#pragma once

#include <glib.h>

typedef enum
{
  ACUITY_SIDE_NONE,
  ACUITY_SIDE_SOURCE,
  ACUITY_SIDE_SINK,
} AcuitySide;

/* A node's neighbours lie to the right, below, to the left and above. All but the first two fields
 * start as 0. */
typedef struct
{
  gint16 room[4]; /* What each edge can carry away from here; up to half of the type's range. */
  gint32 supply;  /* What the source can bring here; or, if negative, the sink can take. */
  gint32 next, stamp, distance;
  guint8 side; /* AcuitySide. Afterwards, the cut runs around the source's nodes. */
  guint8 parent;
} AcuityNode;

/* The outermost nodes have neither edges nor supply. */
void acuity_mincut (AcuityNode *nodes, int width, int height);
