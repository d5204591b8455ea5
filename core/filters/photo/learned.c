/* The method `learned`: a U-Net at half the size is told how strong the noise is at each pixel's
 * tone, and finds it. */
#include "core/filters/photo/method.h"
#include "core/filters/photo/pixel-formulas.h"
#include "core/lib/network/network.h"

static const AcuityNetwork *
network_of (const AcuityPhotoSetup *setup)
{
  return acuity_network_find (setup->quality == ACUITY_PHOTO_BEST ? "photo-best" : "photo-fast");
}

/* The network half sees through a hint that is too low. So a strength under 1 takes a share of what
 * it finds. */
static void
tell (AcuityPhotoSetup *setup, const AcuityPhotoNoise *measured,
      const AcuityPhotoSettings *settings)
{
  /* The network sees grey as three equal channels. */
  const float gain = measured->planes == 1 ? 3 : 1;
  AcuityPhotoSettings full = *settings;
  AcuityPhotoNoise noise;

  setup->shares[0] = (float)MIN (settings->luma, 1);
  setup->shares[1] = measured->planes == 1 ? 0 : (float)MIN (settings->chroma, 1);
  full.luma = MAX (settings->luma, 1);
  full.chroma = MAX (settings->chroma, 1);
  noise = acuity_photo_noise_to_remove (measured, &full);
  for (int tone = 0; tone < PHOTO_TONES; tone++)
    for (gsize plane = 0; plane < 2; plane++)
      {
        const float *bands = noise.tones[tone].bands[plane];
        float *hints = setup->hints.tones[tone] + 2 * plane;

        hints[0] = sqrtf (gain * acuity_photo_pixel_variance (bands));
        hints[1] = sqrtf (gain * (bands[0] + bands[1]) / 2);
      }
}

static gboolean
has_noise (const AcuityPhotoSetup *setup)
{
  for (int tone = 0; tone < PHOTO_TONES; tone++)
    if (setup->shares[0] * setup->hints.tones[tone][0] > 0
        || setup->shares[1] * setup->hints.tones[tone][2] > 0)
      return TRUE;
  return FALSE;
}

static int
margin (const AcuityPhotoSetup *setup)
{
  return 2 * acuity_network_margin (network_of (setup), setup->backend) + 1
         + (setup->has_alpha ? PHOTO_MIRROR_REACH : 0);
}

static gsize
scratch_bytes (const AcuityPhotoSetup *setup, int width, int height)
{
  const int more = margin (setup);

  return acuity_image_bytes (width, height, 4)
         + acuity_image_bytes (width / 2 + more, height / 2 + more, 1)
         + acuity_network_scratch_bytes (network_of (setup), setup->backend, width / 2 + 1,
                                         height / 2 + 1, setup->threads);
}

/* Leaves the noise in `end`. */
static void
find_noise (const AcuityPhotoSetup *setup, AcuityLane *lane, AcuityRect area, AcuityPhotoEnd *end)
{
  const AcuityNetwork *network = network_of (setup);
  AcuityNetworkPass pass;
  AcuityRect part;

  acuity_network_begin (
      &pass, network, lane, acuity_round_up ((setup->width + 1) / 2, network->unit),
      acuity_round_up ((setup->height + 1) / 2, network->unit), network_halve (area));
  end->tensor = pass.input;
  end->to = acuity_lane_image (lane, pass.input.rect.width, pass.input.rect.height, 1);
  acuity_photo_stages (lane->backend)->enter (lane, end);
  acuity_network_run (&pass);

  part = pass.output.rect;
  part.x -= pass.input.rect.x;
  part.y -= pass.input.rect.y;
  end->tensor = pass.output;
  end->greys = acuity_image_crop (end->to, part);
}

static AcuityImage
denoise (const AcuityPhotoSetup *setup, AcuityLane *lane, const AcuityImage *input,
         AcuityRect piece, AcuityRect area)
{
  const AcuityImage result = acuity_lane_image (lane, area.width, area.height, input->planes);
  AcuityPhotoEnd end
      = { *input,       piece.x,     piece.y,     setup->exposure,
          setup->hints, .x = area.x, .y = area.y, { setup->shares[0], setup->shares[1] } };

  if (has_noise (setup))
    find_noise (setup, lane, area, &end);
  end.to = result;
  acuity_photo_stages (lane->backend)->leave (lane, &end);
  return result;
}

/* The larger network has margins of 130 to 200 pixels, so its tiles take all the memory there is.
 */
const AcuityPhotoMethod acuity_photo_learned = {
  { 1.5, 0.33 }, { 0.005, 0.0012 }, { 1100, 760 }, ACUITY_PAD_CLIP, tell,
  margin,        scratch_bytes,     denoise,
};
