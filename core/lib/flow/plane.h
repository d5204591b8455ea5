/* Grey pictures in host memory, as the flow reads them. What is hidden is NaN. */
#pragma once

#include "core/lib/flow/formulas.h"

#include <glib.h>

/* So many hidden pixels lie around each. */
#define ACUITY_PLANE_MARGIN 16

typedef struct
{
  float *memory; /* NULL after a lack of it. */
  int width, height;
} AcuityPlane;

/* Only its margin is filled. */
AcuityPlane acuity_plane_new (int width, int height, GError **error);
void acuity_plane_clear (AcuityPlane *plane);
/* Smoothed, at half the size, rounded up. */
AcuityPlane acuity_plane_halve (const AcuityPlane *plane, int threads, GError **error);

static inline ptrdiff_t
acuity_plane_pitch (const AcuityPlane *plane)
{
  return plane->width + 2 * ACUITY_PLANE_MARGIN;
}

static inline float *
acuity_plane_row (const AcuityPlane *plane, int y)
{
  return plane->memory + (y + ACUITY_PLANE_MARGIN) * acuity_plane_pitch (plane)
         + ACUITY_PLANE_MARGIN;
}

/* A square of `side` pixels from (x, y) on, displaced and interpolated, in rows of
 * ACUITY_PLANE_MARGIN values. The side is less than that. */
void acuity_plane_cut (const AcuityPlane *plane, int x, int y, AcuityOffset by, int side,
                       float rows[][ACUITY_PLANE_MARGIN]);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityPlane, acuity_plane_clear)
