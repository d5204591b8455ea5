/* The stages that move pixels to and from the card. */
#include "cuda/pixels/kernels.h"
#include "cuda/stream.h"

static void
launch (AcuityLane *lane, const char *kernel, const AcuityImage *image, gpointer pixels,
        const AcuityFormat *format)
{
  AcuityTransferArgs args = { *image, pixels };

  if (format->curve)
    args.curve = acuity_cuda_upload (lane, format->curve, sizeof *format->curve);
  acuity_cuda_launch_for_pixels (lane, kernel, image, &args);
}

static void
unpack (AcuityLane *lane, AcuityPixels from, const AcuityFormat *format, const AcuityImage *to)
{
  guint mark = acuity_lane_mark (lane);
  gsize row_bytes = to->width * acuity_format_transfer_bytes (format);

  launch (lane, "pixels.unpack", to,
          acuity_cuda_upload_rows (lane, from.data, from.stride, row_bytes, to->height), format);
  acuity_lane_rewind (lane, mark);
}

static void
pack (AcuityLane *lane, const AcuityImage *from, const AcuityFormat *format, AcuityPixels to)
{
  guint mark = acuity_lane_mark (lane);
  gsize row_bytes = from->width * acuity_format_transfer_bytes (format);
  gpointer pixels = acuity_lane_scratch (lane, row_bytes * from->height);

  launch (lane, "pixels.pack", from, pixels, format);
  acuity_cuda_download_rows (lane, pixels, to.data, to.stride, row_bytes, from->height);
  acuity_lane_rewind (lane, mark);
}

void
acuity_cuda_add_pixel_stages (AcuityBackend *backend)
{
  backend->unpack = unpack;
  backend->pack = pack;
}
