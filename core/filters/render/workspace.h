/* One tile's images, and the steps that fill them. A step's `reach` is how far past the tile its
 * result must be right. */
#pragma once

#include "core/filters/render/stages.h"
#include "core/lane.h"

typedef struct
{
  AcuityLane *lane;
  const AcuityRenderStages *stages;
  AcuityRect tile, layer; /* In the images. */
  AcuityPasses passes;
  int radius;
  float noise_gain; /* On every estimate of the variance. */

  AcuityImage store; /* Planes are taken from it as from a stack. */
  int used;

  AcuityImage features;
  AcuityImage light;    /* Colour over albedo, without emitters and fireflies. */
  AcuityImage emission; /* Denoised. */
  AcuityImage near_excess, far_excess;
  AcuityImage estimate, variance; /* A method's result, and the variance of the light. */
} AcuityWorkspace;

/* With the margins. Dealt into hands of whole vectors, a row needs the rest of the pitch. */
#define ACUITY_WORKSPACE_MAX_WIDTH (ACUITY_RENDER_PITCH - 50)

gsize acuity_workspace_bytes (int height, int planes);
/* One that is not yet open, with `area` as its tile and `margin` around that. `other` is cut to
 * match. */
AcuityWorkspace acuity_workspace_around (const AcuityWorkspace *work, AcuityRect area, int margin,
                                         AcuityImage *other);
/* For `passes.color`, which has the tile in its middle. `memory` has those bytes. */
void acuity_workspace_open (AcuityWorkspace *work, int planes, gpointer memory);
/* Lasts until `used` is set back. */
AcuityImage acuity_workspace_take (AcuityWorkspace *work, int planes);

static inline AcuityRect
acuity_workspace_area (const AcuityWorkspace *work, int reach)
{
  return (AcuityRect){ work->tile.x - reach, work->tile.y - reach, work->tile.width + 2 * reach,
                       work->tile.height + 2 * reach };
}

/* A Gaussian. `to` may be `from`. */
void acuity_workspace_blur (AcuityWorkspace *work, AcuityImage from, AcuityImage to, float sigma,
                            int radius, int reach);

/* Of a round window's rows, from the middle one outward. */
void acuity_window_half_widths (int radius, int half_widths[ACUITY_MAX_WINDOW_RADIUS + 1]);
