/* A live filter's work, for one set of settings on one layer. */
#pragma once

#include "core/run.h"
#include "plugin/gegl/operations.h"
#include "plugin/shared/buffer.h"

/* It points into itself, and must not be moved. */
typedef struct
{
  AcuityUpstream source;
  AcuityBufferSurface sink;
  AcuityLayer input;
  AcuityTask task;  /* With its filter, its own settings, and facts that may be left from others. */
  AcuityWork *work; /* NULL until it is made, and after an error. */
} AcuityRendering;

/* Measures, unless the task has facts, and plans. */
gboolean acuity_rendering_make (AcuityRendering *rendering, GeglNode *source,
                                const GeglRectangle *bounds, const Babl *format,
                                const AcuityJob *job, GError **error);

/* What to compute along with `rect`, since it will be asked for soon. */
GeglRectangle acuity_rendering_round (const AcuityRendering *rendering, const GeglRectangle *rect,
                                      const AcuityJob *job);

/* Fills what `output` lacks of `rect`. Without `input`, that is rendered from the source. */
gboolean acuity_rendering_fill (AcuityRendering *rendering, GeglBuffer *input, GeglBuffer *output,
                                guint generation, const GeglRectangle *rect, AcuityJob *job,
                                GError **error);

/* `rect` with margins, within `bounds`. What wraps around takes all of the layer that way. */
GeglRectangle acuity_region_grow (const GeglRectangle *rect, const GeglRectangle *bounds,
                                  AcuityMargins margins, gboolean wraps);
