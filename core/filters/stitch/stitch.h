/* Stitch Panorama. */
#pragma once

#include "core/filter.h"
#include "core/filters/stitch/chart.h"

/* Its inputs are the frames, in any order; missing ones do not count. Its facts are what it has
 * learnt of them, and serve any settings. Without a sink it only reports. A sink has alpha, and its
 * place is on the finished canvas. */
extern const AcuityFilter acuity_stitch_filter;

typedef struct
{
  AcuityChart chart; /* At full size. */
  /* The part of the chart that becomes the canvas. With a sketch, it is in the sketch's pixels. */
  AcuityRect canvas;
  int sketch_width, sketch_height;
  int scenes;
  gboolean is_flat;
  double residual;
} AcuityPanorama;

typedef struct
{
  AcuityCamera camera;
  AcuityRect place; /* On the canvas. It may have no area. */
  AcuityFate fate;
} AcuityPlacement;

static inline const AcuityPanorama *
acuity_panorama_of (const GPtrArray *reports)
{
  return g_bytes_get_data (reports->pdata[0], NULL);
}

/* One for each frame. */
static inline const AcuityPlacement *
acuity_placements_of (const GPtrArray *reports)
{
  return g_bytes_get_data (reports->pdata[1], NULL);
}

/* R'G'B'A u8, if the settings asked for it. */
static inline GBytes *
acuity_sketch_of (const GPtrArray *reports)
{
  return reports->pdata[2];
}

/* Appends a line for each frame that is left out, and for each other scene. */
void acuity_stitch_explain (const GPtrArray *reports, const char *const *names, GString *lines);
