/* Parts of a layer in grey, for whatever measures it. */
#pragma once

#include "core/tiler.h"

typedef struct
{
  const AcuityLayer *layer;
  const AcuityLayer *selection; /* Or NULL. */
  AcuitySpace space;
  float exposure; /* Multiplies the values. */
} AcuityDeblurSource;

/* `greys` shows `tile` and its margin. It is NaN where a pixel is outside, hidden, not selected,
 * clipped or no light. Several lanes call this at once, and it may take as much scratch again
 * twice. */
typedef void (*AcuityGreysFunc) (AcuityLane *lane, AcuityRect tile, const AcuityImage *greys,
                                 gpointer data);

typedef struct
{
  const AcuityRect *rects;
  int n_rects;
  int side; /* Tiles are the parts of the rectangles in each cell of a grid of this size. */
  int margin;
  AcuityGreysFunc func;
  gpointer data;
} AcuityGreysOrder;

gboolean acuity_deblur_read_greys (const AcuityDeblurSource *source, const AcuityGreysOrder *order,
                                   const AcuityJob *job, GError **error);
