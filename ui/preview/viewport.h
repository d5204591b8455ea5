/* Which part of a picture is on view, and how large. The window is counted in the screen's own
 * pixels, so that at a zoom of 1 each shows one of the picture's, whatever the desktop's scale. */
#pragma once

#include "core/rect.h"

#define ACUITY_MOST_ZOOM 32.0

typedef struct
{
  int size[2];     /* Of the picture. */
  AcuityRect area; /* The part of it that fitting shows. */
  int window[2];
  double zoom;
  double centre[2]; /* The picture's point in the middle of the window. */
  double fit_limit; /* If not 0, the zoom follows the window's size, up to this. */
} AcuityViewport;

void acuity_viewport_resize (AcuityViewport *viewport, int width, int height);
void acuity_viewport_fit (AcuityViewport *viewport, double limit);
/* The picture stays in place under the window's point (x, y). */
void acuity_viewport_zoom (AcuityViewport *viewport, double zoom, double x, double y);
/* Moves the window over the picture, by its own pixels. */
void acuity_viewport_move (AcuityViewport *viewport, double across, double down);

double acuity_viewport_least_zoom (const AcuityViewport *viewport);
/* Where the whole picture lies in the window. */
AcuityRect acuity_viewport_place (const AcuityViewport *viewport);
/* The part of the window that it fills. */
AcuityRect acuity_viewport_frame (const AcuityViewport *viewport);
/* The picture's pixels that are on view. */
AcuityRect acuity_viewport_visible (const AcuityViewport *viewport);
