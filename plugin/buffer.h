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

/* A buffer that libgimp fills is not for `any_thread`. */
void acuity_buffer_surface_init (AcuityBufferSurface *self, GeglBuffer *buffer,
                                 const GeglRectangle *extent, const Babl *format,
                                 gboolean any_thread);

/* As GIMP's preferences set it. */
int acuity_thread_count (void);
