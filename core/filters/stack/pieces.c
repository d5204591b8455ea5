#include "core/filters/stack/pieces.h"

#include "core/filters/stack/levels.h"

#define TILE_SIDE 512
/* With its margins, a tile that starts here meets the fewest of GIMP's own. */
#define TILE_CORNER 64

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
  AcuityImage part;

  if (own->rect.width == 0 || own->rect.height == 0)
    {
      source.inside = (AcuityRect){ 0 };
      return source;
    }
  part = acuity_stack_view (pixels, 0, inputs[0].format->channels, source.inside);
  acuity_unpack_into (lane, inputs[0].format, own[0].pixels, &part);
  if (own[1].rect.width > 0)
    {
      source.mask = *mask;
      part = acuity_stack_view (mask, 0, 1, source.inside);
      acuity_unpack_into (lane, inputs[1].format, own[1].pixels, &part);
    }
  return source;
}

AcuityStackSource
acuity_stack_source_of (AcuityImage image)
{
  return (AcuityStackSource){ image, acuity_stack_last_plane (image),
                              .inside = { 0, 0, image.width, image.height },
                              .colors = image.planes - 1 };
}

void
acuity_stack_pack (const AcuityStackPass *pass, AcuityLane *lane, AcuityImage image,
                   const AcuityTile *tile)
{
  image = acuity_image_crop (image, (AcuityRect){ 0, 0, tile->rect.width, tile->rect.height });
  acuity_pack_from (lane, &image, pass->plan.format, tile->output);
}

gboolean
acuity_stack_pass_run (const AcuityStackPass *pass, const AcuityJob *job, GError **error)
{
  AcuityRect all = { 0, 0, pass->sink->width, pass->sink->height };

  return acuity_tiler_run (&pass->plan, pass->sink, pass->part.width > 0 ? &pass->part : &all, 1,
                           job, error);
}

gboolean
acuity_stack_pass_run_on_levels (AcuityStackPass *pass, const AcuityJob *job, GError **error)
{
  AcuityPlan *plan = &pass->plan;
  const int corner = plan->margins.left > 0 ? TILE_CORNER : 0;

  plan->blocks = (AcuityRect){ corner, corner, ACUITY_STACK_SCALE, ACUITY_STACK_SCALE };
  plan->tile_height = TILE_SIDE;
  plan->tile_width = acuity_stack_pixel_bytes (pass) > 128 ? TILE_SIDE / 2 : TILE_SIDE;
  plan->shares_tiles = pass->facts != NULL;
  return acuity_stack_pass_run (pass, job, error);
}
