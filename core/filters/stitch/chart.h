/* The scene, laid out flat on a canvas. */
#pragma once

#include "core/filters/stitch/scene.h"
#include "core/filters/stitch/settings.h"
#include "core/lib/flow/formulas.h"

typedef struct
{
  AcuityProjection projection; /* Never `auto`. */
  AcuityMatrix to_scene;       /* From the rays of the projection. */
  double scale;                /* Pixels for each radian, or for each unit of a flat scene. */
  AcuityPoint centre;          /* Where the ray straight ahead lies. */
  int width, height;
  gboolean closes; /* It is a full turn wide, and goes on at its other end. */
} AcuityChart;

/* At the frames' own resolution, times `size`. FALSE where the projection cannot hold the scene, or
 * the canvas is too large. */
gboolean acuity_chart_init (AcuityChart *chart, const AcuityStitchScene *scene,
                            AcuityOutlook outlook, double size, GError **error);

/* What holds a frame. On a chart that closes, it may reach past either end. */
AcuityRect acuity_chart_bounds (const AcuityChart *chart, const AcuityCamera *camera);

AcuityRay acuity_chart_ray (const AcuityChart *chart, AcuityPoint at);

/* The frame's pixels for the points (x, y) times `side`, for each x and y of `nodes`, row by row.
 */
void acuity_chart_trace (const AcuityChart *chart, const AcuityCamera *camera, AcuityRect nodes,
                         int side, AcuityOffset *places);
