/* The module's parts: the live filters, and the door through which procedures run in this process.
 */
#pragma once

#include "core/filter.h"
#include "plugin/shared/channel.h"

#include <gegl-plugin.h>

/* ---- live.c, door.c ---- */

void acuity_live_register (GTypeModule *module, const AcuityFilter *filter);
void acuity_door_register (GTypeModule *module);

/* ---- properties.c ---- */

/* GIMP's dialog goes by these numbers, and an error that appears under an editor does not move it.
 */
enum
{
  ACUITY_PROP_FIRST_PARAM = 1, /* The others follow by their place in the table. */
  ACUITY_PROP_ERROR = 1000,
  ACUITY_PROP_HAS_ERROR,
};

void acuity_live_install_properties (GObjectClass *class, const AcuityFilter *filter);

/* ---- upstream.c ---- */

/* The node that has all of the operation's layer, or NULL. Within a selection that is not the one
 * on its pad: GIMP crops the input to the selection's bounds, though not once the file is reopened.
 */
GeglNode *acuity_upstream_find (GeglOperation *operation);

/* A node's output, which is rendered as it is read. */
typedef struct
{
  AcuitySurface surface;
  GeglNode *node;
  GeglRectangle bounds;
  const Babl *format;
  GeglBuffer *rendered; /* If not NULL, what is read is in there already. */
} AcuityUpstream;

void acuity_upstream_init (AcuityUpstream *upstream, GeglNode *node, const GeglRectangle *bounds,
                           const Babl *format, GeglBuffer *rendered);

/* ---- ledger.c ---- */

/* GEGL asks again for a whole region when any of it is missing from the node's cache. This returns
 * the parts of `region` that `output` lacks, as AcuityRect. What was filled in another `generation`
 * is forgotten. */
GArray *acuity_cache_missing (GeglBuffer *output, guint generation, const GeglRectangle *region);
void acuity_cache_fill (GeglBuffer *output, const GeglRectangle *region);

/* ---- guests.c ---- */

/* Does a door's request for the plug-in at `path`. Returns the buffer to show, for that verb. */
GeglBuffer *acuity_guest_ask (const char *path, AcuityDoorVerb verb, int slot, GeglBuffer **buffers,
                              int count);
/* Cancels their work, and waits for it. */
void acuity_guests_dismiss (void);

/* ---- upkeep.c ---- */

/* For each piece of work. When none has begun or ended for a while, GIMP gets the memory back, and
 * later the card is let go. */
AcuityJob acuity_upkeep_begin (void);
void acuity_upkeep_end (void);
