#include "core/filters/render/workspace.h"

#include "core/error.h"
#include "core/rect.h"

/* An odd number of rows keeps the planes out of each other's cache sets. */
static gsize
plane_size (int height)
{
  return (gsize)ACUITY_RENDER_PITCH * (height | 1);
}

gsize
acuity_workspace_bytes (int height, int planes)
{
  return (plane_size (height) * planes + ACUITY_ROW_GROUP) * sizeof (float);
}

/* An assertion would take GIMP down. */
static void
require (AcuityWorkspace *work, gboolean fits)
{
  if (!fits && acuity_lane_ok (work->lane))
    acuity_refuse (&work->lane->error, _ ("A tile does not fit the denoiser's workspace."));
}

AcuityWorkspace
acuity_workspace_around (const AcuityWorkspace *work, AcuityRect area, int margin,
                         AcuityImage *other)
{
  const AcuityRect all = acuity_rect_widen (area, margin);
  AcuityWorkspace part = *work;
  AcuityPasses *passes = &part.passes;
  AcuityImage *images[] = { &passes->color, &passes->albedo,   &passes->normal,
                            &passes->depth, &passes->variance, &passes->pilot,
                            other };

  for (gsize i = 0; i < G_N_ELEMENTS (images); i++)
    *images[i] = acuity_image_crop (*images[i], all);
  part.tile = (AcuityRect){ margin, margin, area.width, area.height };
  part.layer.x -= all.x;
  part.layer.y -= all.y;
  return part;
}

void
acuity_workspace_open (AcuityWorkspace *work, int planes, gpointer memory)
{
  const AcuityImage *color = &work->passes.color;

  require (work, color->width <= ACUITY_WORKSPACE_MAX_WIDTH);
  work->stages = acuity_render_stages (work->lane->backend);
  work->store = (AcuityImage){ memory, color->width,        color->height,
                               planes, ACUITY_RENDER_PITCH, plane_size (color->height) };
  work->used = 0;
}

AcuityImage
acuity_workspace_take (AcuityWorkspace *work, int planes)
{
  work->used += planes;
  require (work, work->used <= work->store.planes);
  return acuity_planes (work->store, work->used - planes, planes);
}

void
acuity_workspace_blur (AcuityWorkspace *work, AcuityImage from, AcuityImage to, float sigma,
                       int radius, int reach)
{
  AcuityImage rows = acuity_workspace_take (work, from.planes);
  AcuityBlurArgs args = { acuity_workspace_area (work, reach), from, rows, radius };
  float sum = -1;

  for (int i = 0; i <= radius; i++)
    sum += 2 * (args.taps[i] = expf ((float)(i * i) / (-2 * sigma * sigma)));
  for (int i = 0; i <= radius; i++)
    args.taps[i] /= sum;

  args.area.y -= radius;
  args.area.height += 2 * radius;
  work->stages->blur (work->lane, &args);
  args.area = acuity_workspace_area (work, reach);
  args.from = rows;
  args.to = to;
  args.vertical = TRUE;
  work->stages->blur (work->lane, &args);
  work->used -= from.planes;
}

void
acuity_window_half_widths (int radius, int half_widths[ACUITY_MAX_WINDOW_RADIUS + 1])
{
  for (int dy = 0; dy <= radius; dy++)
    half_widths[dy] = (int)sqrt (radius * radius + radius - dy * dy);
}
