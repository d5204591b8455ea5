#include "core/filters/stack/pieces.h"

gsize
acuity_stack_pixel_bytes (const AcuityStackPass *pass)
{
  gsize bytes = 0;

  for (int i = 0; i < pass->plan.n_inputs; i++)
    bytes += pass->plan.inputs[i].surface->pixel_bytes;
  return bytes;
}

AcuityImage
acuity_stack_view (const AcuityImage *image, int plane, int planes, AcuityRect part)
{
  return acuity_image_crop (acuity_planes (*image, plane, planes), part);
}

AcuityStackSource
acuity_stack_unpack (const AcuityStackPass *pass, AcuityLane *lane, const AcuityPiece *pieces,
                     gsize layer, AcuityRect area, const AcuityImage *pixels,
                     const AcuityImage *mask)
{
  const AcuityPlaced *inputs = &pass->plan.inputs[2 * layer];
  const AcuityPiece *own = &pieces[2 * layer];
  AcuityStackSource source = {
    .pixels = *pixels,
    .inside = { own->rect.x - area.x, own->rect.y - area.y, own->rect.width, own->rect.height },
    .colors = acuity_stack_colors (pass),
    .has_alpha = inputs[0].format->has_alpha,
    .is_reduced = pass->is_reduced,
  };
  AcuityImage part = acuity_stack_view (pixels, 0, inputs[0].format->channels, source.inside);

  acuity_unpack_into (lane, inputs[0].format, own[0].pixels, &part);
  if (own[1].rect.width > 0)
    {
      source.mask = *mask;
      part = acuity_stack_view (mask, 0, 1, source.inside);
      acuity_unpack_into (lane, inputs[1].format, own[1].pixels, &part);
    }
  return source;
}

gboolean
acuity_stack_pass_run (const AcuityStackPass *pass, const AcuityJob *job, GError **error)
{
  AcuityRect all = { 0, 0, pass->sink->width, pass->sink->height };

  return acuity_tiler_run (&pass->plan, pass->sink, &all, 1, job, error);
}
