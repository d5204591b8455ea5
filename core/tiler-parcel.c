/* One tile, from stored pixels through the back end to stored pixels. */
#include "core/tiler-private.h"

static void
convert (const Babl *fish, AcuityPixels from, AcuityPixels to, const AcuityImage *size)
{
  for (int y = 0; y < size->height; y++)
    babl_process (fish, from.data + y * from.stride, to.data + y * to.stride, size->width);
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
    convert (format->to_float, stored, pixels, image);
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
    convert (format->from_float, pixels, stored, image);
}

static AcuityImage
compute_from_source (const AcuityPlan *plan, AcuityLane *lane, const AcuityParcel *parcel)
{
  AcuityRect padded = acuity_rect_grow (parcel->tile, plan->margins);
  AcuityImage input = acuity_lane_image (lane, padded.width, padded.height, plan->format->channels);

  acuity_unpack_into (lane, plan->format, parcel->input, &input);
  return acuity_lane_ok (lane) ? plan->compute (plan, lane, &input, parcel->tile) : input;
}

/* The parcel's pieces are those of the whole tile, and its `tile` may be a band of that. */
static AcuityImage
combine_pieces (const AcuityPlan *plan, AcuityLane *lane, const AcuityParcel *parcel)
{
  g_autofree AcuityPiece *pieces = g_new (AcuityPiece, plan->n_placed);
  AcuityRect padded = acuity_rect_grow (parcel->tile, plan->margins);

  for (int i = 0; i < plan->n_placed; i++)
    {
      AcuityPiece whole = parcel->pieces[i];
      AcuityRect rect = acuity_rect_intersect (whole.rect, padded);

      pieces[i] = (AcuityPiece){ 0 };
      if (rect.width > 0 && rect.height > 0)
        pieces[i]
            = (AcuityPiece){ rect,
                             { whole.pixels.data + (rect.y - whole.rect.y) * whole.pixels.stride,
                               whole.pixels.stride } };
    }
  return plan->combine (plan, lane, pieces, parcel->tile);
}

static void
compute_band (const AcuityPlan *plan, AcuityLane *lane, const AcuityParcel *parcel)
{
  AcuityImage result;

  acuity_lane_rewind (lane, 0);
  if (!acuity_lane_ok (lane))
    return;
  if (plan->compute_stored)
    {
      plan->compute_stored (plan, lane, parcel->input, parcel->output, parcel->tile);
      return;
    }

  result = plan->placed ? combine_pieces (plan, lane, parcel)
                        : compute_from_source (plan, lane, parcel);
  if (parcel->output.data)
    acuity_pack_from (lane, &result, plan->format, parcel->output);
}

void
acuity_parcel_compute (const AcuityPlan *plan, AcuityLane *lane, const AcuityParcel *parcel)
{
  int step = plan->band_height ? plan->band_height : parcel->tile.height;

  for (int y = 0; y < parcel->tile.height; y += step)
    {
      AcuityParcel band = *parcel;

      band.tile.y += y;
      band.tile.height = MIN (step, parcel->tile.height - y);
      if (band.input.data)
        band.input.data += y * band.input.stride;
      if (band.output.data)
        band.output.data += y * band.output.stride;
      compute_band (plan, lane, &band);
    }
}
