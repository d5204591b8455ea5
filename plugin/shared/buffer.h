/* GEGL buffers as the core's surfaces. */
#pragma once

#include "core/surface.h"

#include <gegl.h>

typedef struct
{
  AcuitySurface surface;
  GeglBuffer *buffer; /* Not owned. */
  const Babl *format;
  int x, y; /* Where the surface's origin lies in the buffer. */
} AcuityBufferSurface;

static inline GeglRectangle
acuity_rect_to_gegl (AcuityRect rect)
{
  return (GeglRectangle){ rect.x, rect.y, rect.width, rect.height };
}

/* A buffer that libgimp fills is not for `any_thread`. */
void acuity_buffer_surface_init (AcuityBufferSurface *self, GeglBuffer *buffer,
                                 const GeglRectangle *extent, const Babl *format,
                                 gboolean any_thread);

/* All of such a buffer, in `format`, or as it is stored where that is NULL. */
void acuity_buffer_surface_init_whole (AcuityBufferSurface *self, GeglBuffer *buffer,
                                       const Babl *format);

void acuity_set_tile_cache (guint64 bytes);
/* A plug-in inherits GIMP's own tile cache size, and would keep a second copy of the layer. A
 * tile is needed again only as margin for the next row of work, so a few such rows will do. */
void acuity_limit_tile_cache (const AcuitySurface *surface);

/* As GIMP's preferences set it. */
int acuity_thread_count (void);
