#include "cuda/pixels/stages.h"

#include "cuda/pixels/kernels.h"
#include "cuda/stream.h"

/* The probe's multiply-adds in a second, on the card that AcuityCost is given for. */
#define REFERENCE_RATE 2.5e13
#define PROBE_MICROSECONDS 500

static void
launch (AcuityLane *lane, const char *kernel, const AcuityImage *image, gpointer pixels,
        const AcuityFormat *format)
{
  AcuityTransferArgs args = { *image, pixels };

  if (format->curve)
    args.curve = acuity_cuda_upload (lane, format->curve, sizeof *format->curve);
  acuity_cuda_launch_for_pixels (lane, kernel, image, &args);
}

void
acuity_cuda_unpack (AcuityLane *lane, AcuityPixels from, const AcuityFormat *format,
                    const AcuityImage *to)
{
  guint mark = acuity_lane_mark (lane);
  gsize row_bytes = to->width * acuity_format_transfer_bytes (format);

  launch (lane, "pixels.unpack", to,
          acuity_cuda_upload_rows (lane, from.data, from.stride, row_bytes, to->height), format);
  acuity_lane_rewind (lane, mark);
}

void
acuity_cuda_pack (AcuityLane *lane, const AcuityImage *from, const AcuityFormat *format,
                  AcuityPixels to)
{
  guint mark = acuity_lane_mark (lane);
  gsize row_bytes = from->width * acuity_format_transfer_bytes (format);
  gpointer pixels = acuity_lane_scratch (lane, row_bytes * from->height);

  launch (lane, "pixels.pack", from, pixels, format);
  acuity_cuda_download_rows (lane, pixels, to.data, to.stride, row_bytes, from->height);
  acuity_lane_rewind (lane, mark);
}

/* It grows until it takes long enough to be timed, so a slow card is not held up. */
AcuitySpeed
acuity_cuda_measure (AcuityLane *lane)
{
  float *result = acuity_lane_scratch (lane, sizeof *result);
  AcuitySpeed speed = { .bus = acuity_cuda_time_bus (lane) };

  for (int blocks = 1, slow_runs = 0; slow_runs < 2 && acuity_lane_ok (lane);)
    {
      gint64 time = -g_get_monotonic_time ();

      acuity_cuda_launch (lane, "pixels.probe", (AcuityGrid){ blocks, 1, 1 }, ACUITY_THREADS,
                          &(AcuityProbeArgs){ result, 0.5F });
      acuity_cuda_wait (lane);
      time += g_get_monotonic_time () + 1;
      speed.arithmetic = MAX (speed.arithmetic, 1e6 * blocks * ACUITY_THREADS * ACUITY_PROBE_STEPS
                                                    / REFERENCE_RATE / time);
      /* One run alone may have been slow for another reason. */
      slow_runs = time < PROBE_MICROSECONDS && blocks < 1 << 20 ? 0 : slow_runs + 1;
      blocks *= slow_runs ? 1 : 4;
    }
  return speed;
}
