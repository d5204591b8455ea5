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

static void
compute_band (const AcuityPlan *plan, AcuityLane *lane, const AcuityParcel *parcel)
{
  const AcuityFormat *format = plan->format;
  AcuityRect padded = acuity_rect_grow (parcel->tile, plan->margins);
  AcuityImage input;
  AcuityImage result;
  AcuityPixels pixels;

  acuity_lane_rewind (lane, 0);
  input = acuity_lane_image (lane, padded.width, padded.height, format->channels);
  pixels = transfer_pixels (lane, format, parcel->input, &input);
  if (!acuity_lane_ok (lane))
    return;
  if (format->to_float)
    convert (format->to_float, parcel->input, pixels, &input);
  plan->backend->unpack (lane, pixels, format, &input);

  result = plan->compute (plan, lane, &input, parcel->tile);

  pixels = transfer_pixels (lane, format, parcel->output, &result);
  if (!acuity_lane_ok (lane))
    return;
  plan->backend->pack (lane, &result, format, pixels);
  if (format->from_float)
    convert (format->from_float, pixels, parcel->output, &result);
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
      band.input.data += y * band.input.stride;
      band.output.data += y * band.output.stride;
      compute_band (plan, lane, &band);
    }
}
