#include "ui/preview/viewport.h"

#include <math.h>

static double
zoom_to_fit (const AcuityViewport *viewport, int width, int height)
{
  return MIN ((double)viewport->window[0] / width, (double)viewport->window[1] / height);
}

double
acuity_viewport_least_zoom (const AcuityViewport *viewport)
{
  return MIN (zoom_to_fit (viewport, viewport->size[0], viewport->size[1]), 1);
}

/* A picture that is smaller than the window lies in its middle, and a larger one fills it. */
static void
confine (AcuityViewport *viewport)
{
  for (int axis = 0; axis < 2; axis++)
    {
      double half = MIN (viewport->window[axis] / viewport->zoom, viewport->size[axis]) / 2;

      viewport->centre[axis] = CLAMP (viewport->centre[axis], half, viewport->size[axis] - half);
    }
}

void
acuity_viewport_fit (AcuityViewport *viewport, double limit)
{
  const AcuityRect area = viewport->area;

  viewport->fit_limit = limit;
  viewport->zoom = MIN (zoom_to_fit (viewport, area.width, area.height), limit);
  viewport->centre[0] = area.x + area.width / 2.0;
  viewport->centre[1] = area.y + area.height / 2.0;
  confine (viewport);
}

void
acuity_viewport_resize (AcuityViewport *viewport, int width, int height)
{
  viewport->window[0] = MAX (width, 1);
  viewport->window[1] = MAX (height, 1);
  if (viewport->fit_limit > 0)
    acuity_viewport_fit (viewport, viewport->fit_limit);
  confine (viewport);
}

void
acuity_viewport_zoom (AcuityViewport *viewport, double zoom, double x, double y)
{
  const double point[] = { x, y };

  zoom = CLAMP (zoom, acuity_viewport_least_zoom (viewport), ACUITY_MOST_ZOOM);
  if (zoom == viewport->zoom && zoom < 1)
    return;
  for (int axis = 0; axis < 2; axis++)
    viewport->centre[axis]
        += (point[axis] - viewport->window[axis] / 2.0) * (1 / viewport->zoom - 1 / zoom);
  viewport->zoom = zoom;
  viewport->fit_limit = 0;
  confine (viewport);
}

void
acuity_viewport_move (AcuityViewport *viewport, double across, double down)
{
  const double before[] = { viewport->centre[0], viewport->centre[1] };

  viewport->centre[0] += across / viewport->zoom;
  viewport->centre[1] += down / viewport->zoom;
  confine (viewport);
  if (hypot (viewport->centre[0] - before[0], viewport->centre[1] - before[1]) > 1e-6)
    viewport->fit_limit = 0;
}

AcuityRect
acuity_viewport_place (const AcuityViewport *viewport)
{
  int start[2];
  int length[2];

  for (int axis = 0; axis < 2; axis++)
    {
      start[axis] = (int)floor (viewport->window[axis] / 2.0
                                - viewport->centre[axis] * viewport->zoom + 0.501);
      length[axis] = MAX ((int)lround (viewport->size[axis] * viewport->zoom), 1);
    }
  return (AcuityRect){ start[0], start[1], length[0], length[1] };
}

AcuityRect
acuity_viewport_frame (const AcuityViewport *viewport)
{
  return acuity_rect_intersect (acuity_viewport_place (viewport),
                                (AcuityRect){ 0, 0, viewport->window[0], viewport->window[1] });
}

AcuityRect
acuity_viewport_visible (const AcuityViewport *viewport)
{
  const AcuityRect place = acuity_viewport_place (viewport);
  const int x = (int)floor (-place.x / viewport->zoom);
  const int y = (int)floor (-place.y / viewport->zoom);

  return acuity_rect_intersect (
      (AcuityRect){ x, y, (int)ceil ((viewport->window[0] - place.x) / viewport->zoom) - x,
                    (int)ceil ((viewport->window[1] - place.y) / viewport->zoom) - y },
      (AcuityRect){ 0, 0, viewport->size[0], viewport->size[1] });
}
