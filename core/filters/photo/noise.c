#include "core/filters/photo/noise.h"

#define FINEST (PHOTO_BANDS - 1)

int
acuity_photo_band (int coefficient)
{
  static const int squared_radii[PHOTO_BANDS - 1] = { 1, 3, 7, 13, 22, 38, 63 };
  int u = coefficient % PHOTO_BLOCK;
  int v = coefficient / PHOTO_BLOCK;
  int band = 0;

  while (band < PHOTO_BANDS - 1 && u * u + v * v >= squared_radii[band])
    band++;
  return band;
}

float
acuity_photo_pixel_variance (const float bands[PHOTO_BANDS])
{
  float sum = 0;

  for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
    sum += bands[acuity_photo_band (i)];
  return sum / PHOTO_BLOCK_AREA;
}

AcuityPhotoSummary
acuity_photo_noise_summarize (const AcuityPhotoNoise *noise, int plane)
{
  AcuityPhotoSummary summary = { 0 };
  float bands[PHOTO_BANDS] = { 0 };

  for (int tone = 0; tone < PHOTO_TONES; tone++)
    {
      const float *own = noise->tones[tone].bands[plane];

      if (tone < PHOTO_PLAIN_TONES)
        summary.by_brightness[tone * 3 / PHOTO_PLAIN_TONES]
            += acuity_photo_pixel_variance (own) * 3 / PHOTO_PLAIN_TONES;
      for (int band = 0; band < PHOTO_BANDS; band++)
        bands[band] += noise->shares[tone] * own[band];
    }
  summary.overall = acuity_photo_pixel_variance (bands);
  summary.by_scale[0] = bands[FINEST];
  summary.by_scale[1] = bands[3];
  summary.by_scale[2] = bands[0];
  return summary;
}

/* A camera's own denoising and JPEG leave slow errors of a few levels, which look like the scene
 * and so are not measured. They are allowed for as far as the measured noise is smeared, and so is
 * that share more of the colour's noise. */
static void
allow_for_camera (AcuityPhotoSpectrum *spectrum, int planes, float more_color)
{
  static const float blotches[PHOTO_BANDS] = { 2.5F, 2.5F, 0.8F, 0.25F };
  const float most = 3.0F * 3 / (255 * 255) * (float)planes / 3;
  float *luma = spectrum->bands[0];
  const float variance = acuity_photo_pixel_variance (luma) + 1e-20F;
  const float coarseness = sqrtf ((luma[0] + luma[1]) / 2 / variance);
  const float smear = CLAMP (2 * (coarseness - 1.3F), 0, 1);
  const float more = MIN (variance, most) * smear;

  for (int band = 0; band < PHOTO_BANDS; band++)
    {
      luma[band] *= 1 + 1.75F * more / variance;
      if (planes > 1)
        spectrum->bands[1][band]
            = MAX (spectrum->bands[1][band] * (1 + more_color * smear), more * blotches[band]);
    }
}

AcuityPhotoNoise
acuity_photo_noise_to_remove (const AcuityPhotoNoise *measured, const AcuityPhotoSettings *settings)
{
  const double given = ldexp (settings->sigma / 255, measured->stops);
  /* The network loses little to a hint that is too high, and thresholds lose much. */
  const float more_color = settings->method == ACUITY_PHOTO_LEARNED ? 0.7F : 0;
  AcuityPhotoNoise noise = *measured;

  for (int tone = 0; tone < PHOTO_TONES; tone++)
    allow_for_camera (&noise.tones[tone], noise.planes, more_color);
  for (int tone = 0; tone < PHOTO_TONES; tone++)
    for (int plane = 0; plane < MIN (noise.planes, 2); plane++)
      for (int band = 0; band < PHOTO_BANDS; band++)
        {
          const double strength = plane == 0 ? settings->luma : settings->chroma;
          float *variance = &noise.tones[tone].bands[plane][band];

          *variance = (float)(strength * strength
                              * (settings->noise == ACUITY_PHOTO_NOISE_MANUAL ? given * given
                                                                              : *variance));
        }
  return noise;
}
