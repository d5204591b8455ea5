/* Where a filter's pixels come from and go to: a layer, a GEGL buffer or plain memory. */
#pragma once

#include "core/backend.h"

/* Rectangles lie inside the surface, and pixels are in the stored format. */
typedef void (*AcuityTransferFunc) (AcuityRect rect, AcuityPixels pixels, gpointer data);

typedef struct
{
  int width, height;
  int pixel_bytes;
  AcuityTransferFunc read, write;
  gpointer data;
  gboolean any_thread; /* FALSE: only the thread that started the job may read and write. */

  /* In place of `read` and `write`: memory that holds the rectangle `held`. */
  int copy_threads; /* How many one read from there may use, if more than one. */
  AcuityPixels memory;
  AcuityRect held;
} AcuitySurface;

/* A drawable's pixels, as a filter gets them. */
typedef struct
{
  const AcuitySurface *surface;
  const Babl *format;
  int x, y;             /* Of its corner, in the image. */
  gboolean is_coverage; /* A mask or a channel, whose values are no colours. */
  const char *name;     /* For messages. */
} AcuityLayer;

static inline AcuityRect
acuity_surface_rect (const AcuitySurface *surface, int x, int y)
{
  return (AcuityRect){ x, y, surface->width, surface->height };
}

/* A surface that is all in `data`, row after row. */
AcuitySurface acuity_surface_for_memory (gpointer data, int width, int height, int pixel_bytes);

/* The surface's own memory for `rect`; `data` is NULL unless it holds all of it. */
AcuityPixels acuity_surface_peek (const AcuitySurface *surface, AcuityRect rect);

/* What lies outside a surface. */
typedef enum
{
  ACUITY_PAD_ZERO,
  ACUITY_PAD_REPLICATE,
  ACUITY_PAD_MIRROR, /* The edge pixel is repeated. */
  ACUITY_PAD_WRAP,
  ACUITY_PAD_NONE, /* Nothing is written there, for a filter that never looks. */
  ACUITY_PAD_CLIP, /* The tiler asks for nothing there, nor for anything outside the sink. */
} AcuityPadding;

/* Reads a rectangle that meets the surface and may reach any distance past it. Except for `wrap`,
 * nothing outside `rect` is read, so for `mirror` it must hold the pixels that it reflects. */
void acuity_surface_read_padded (const AcuitySurface *surface, AcuityRect rect,
                                 AcuityPadding padding, AcuityPixels to);

/* A layer as a surface in another format. It points into itself, and must not be moved. */
typedef struct
{
  AcuitySurface surface;
  AcuityLayer layer;
  const Babl *format;
} AcuityConverter;

/* The surface shows `part` of the image. Only what the layer has of that may be used. */
const AcuitySurface *acuity_converter_init (AcuityConverter *converter, const AcuityLayer *layer,
                                            AcuityRect part, const Babl *format);
