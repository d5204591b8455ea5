/* One tile, from stored pixels through the back end to stored pixels. */
#include "core/tiler-private.h"

static gpointer
row_of (AcuityPixels pixels, int y)
{
  return pixels.data + y * pixels.stride;
}

/* Where the back end finds or leaves the pixels that are, or will be, in `stored`. */
static AcuityPixels
transfer_pixels (AcuityLane *lane, const AcuityFormat *format, AcuityPixels stored,
                 const AcuityImage *size)
{
  if (!format->to_float)
    return stored;
  return acuity_lane_host_pixels (lane, ACUITY_HOST_FLOATS, size->width, size->height,
                                  acuity_format_transfer_bytes (format));
}

void
acuity_unpack_into (AcuityLane *lane, const AcuityFormat *format, AcuityPixels stored,
                    const AcuityImage *image)
{
  AcuityPixels pixels = transfer_pixels (lane, format, stored, image);

  if (acuity_lane_ok (lane) && format->to_float)
    for (int y = 0; y < image->height; y++)
      acuity_format_to_floats (format, row_of (stored, y), row_of (pixels, y), image->width);
  lane->backend->unpack (lane, pixels, format, image);
}

void
acuity_pack_from (AcuityLane *lane, const AcuityImage *image, const AcuityFormat *format,
                  AcuityPixels stored)
{
  AcuityPixels pixels = transfer_pixels (lane, format, stored, image);

  if (!acuity_lane_ok (lane))
    return;
  lane->backend->pack (lane, image, format, pixels);
  if (format->from_float)
    for (int y = 0; y < image->height; y++)
      acuity_format_from_floats (format, row_of (pixels, y), row_of (stored, y), image->width);
}

AcuityImage
acuity_tile_unpack (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile, int input)
{
  const AcuityFormat *format = plan->inputs[input].format;
  const AcuityPiece *piece = &tile->pieces[input];
  AcuityImage image
      = acuity_lane_image (lane, piece->rect.width, piece->rect.height, format->channels);

  acuity_unpack_into (lane, format, piece->pixels, &image);
  return image;
}

static AcuityPiece
piece_of_band (const AcuityPlan *plan, const AcuityPiece *whole, AcuityRect band, int input)
{
  AcuityPiece piece = { acuity_rect_intersect (whole->rect, acuity_plan_needs (plan, band, input)),
                        whole->pixels };

  if (piece.rect.width == 0 || piece.rect.height == 0)
    return (AcuityPiece){ 0 };
  piece.pixels.data += (piece.rect.y - whole->rect.y) * piece.pixels.stride;
  return piece;
}

void
acuity_tile_compute (const AcuityPlan *plan, AcuityLane *lane, const AcuityTile *tile)
{
  const int step = plan->band_height ? plan->band_height : tile->rect.height;
  g_autofree AcuityPiece *pieces = g_new (AcuityPiece, plan->n_inputs);

  for (int y = 0; y < tile->rect.height && acuity_lane_ok (lane); y += step)
    {
      AcuityTile band = { tile->rect, pieces, tile->output };

      band.rect.y += y;
      band.rect.height = MIN (step, tile->rect.height - y);
      if (band.output.data)
        band.output.data += y * band.output.stride;
      for (int i = 0; i < plan->n_inputs; i++)
        pieces[i] = piece_of_band (plan, &tile->pieces[i], band.rect, i);
      acuity_lane_rewind (lane, 0);
      plan->compute (plan, lane, &band);
    }
}
