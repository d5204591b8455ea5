/* The one pass that reads the frames at full size, and writes the panorama. */
#pragma once

#include "core/filters/stitch/sheet.h"
#include "core/tiler.h"

typedef struct
{
  const AcuitySheet *sheet;
  const AcuityBackend *backend;
  const AcuityPlaced *frames; /* All of the scene's, or with `own_frame` just that one. */
  const AcuitySurface *sink;
  const AcuityFormat *format; /* The sink's, with alpha unless it is a mask. */
  int x, y;                   /* The sink's corner, on the chart. */
  int own_frame;              /* As in the settings. */
  gboolean is_mask;
} AcuityPainting;

gboolean acuity_paint (const AcuityPainting *painting, const AcuityJob *job, GError **error);
