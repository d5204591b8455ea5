#include "core/filters/photo/tables.h"

#define FINEST (PHOTO_BANDS - 1)
#define TONES PHOTO_PLAIN_TONES

static void
fill_fine (AcuityPhotoTable *table, const AcuityPhotoNoise *noise, int plane)
{
  for (int shade = 0; shade < PHOTO_SHADES; shade++)
    {
      float tone = CLAMP ((shade + 0.5F) * TONES / PHOTO_SHADES - 0.5F, 0, TONES - 1);
      int darker = MIN ((int)tone, TONES - 2);
      float bands[PHOTO_BANDS];

      for (int band = 0; band < PHOTO_BANDS; band++)
        bands[band] = noise->tones[darker].bands[plane][band] * (darker + 1 - tone)
                      + noise->tones[darker + 1].bands[plane][band] * (tone - darker);
      for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
        table->variance[shade][i] = bands[acuity_photo_band (i)];
      table->deviation = MAX (table->deviation, sqrtf (acuity_photo_pixel_variance (bands)));
    }
}

/* The coarse picture's bands lie within the lowest three of the fine one. They get what those have
 * well beyond white noise. */
static void
fill_coarse (AcuityPhotoTable *table, const AcuityPhotoSummary *color)
{
  static const float shares[PHOTO_BANDS] = { 1.5F, 1.5F, 1, 0.7F, 0.4F, 0.25F, 0.15F, 0.1F };
  const float blotches = MAX (color->by_scale[2] - 1.5F * color->by_scale[0], 0);
  float bands[PHOTO_BANDS];

  for (int band = 0; band < PHOTO_BANDS; band++)
    bands[band] = shares[band] * blotches / (PHOTO_COARSE_SCALE * PHOTO_COARSE_SCALE);
  for (int shade = 0; shade < PHOTO_SHADES; shade++)
    for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
      table->variance[shade][i] = bands[acuity_photo_band (i)];
  table->deviation = sqrtf (acuity_photo_pixel_variance (bands));
}

/* The floor that is left when what rises towards the low frequencies is taken off. */
static float
white_part (const float bands[PHOTO_BANDS])
{
  return MAX (bands[FINEST] - 0.6F * MAX (bands[FINEST - 2] - bands[FINEST], 0), 0);
}

/* Clipping narrows the noise near a limit, so it is read two deviations away. */
static float
clipped_noise (const AcuityPhotoNoise *noise, gboolean at_top)
{
  float deviation = 0;

  for (int tone = 0; tone < TONES / 2; tone++)
    {
      const AcuityPhotoSpectrum *own = &noise->tones[at_top ? TONES - 1 - tone : tone];

      deviation
          = sqrtf ((white_part (own->bands[0]) + 2 * white_part (own->bands[1])) / noise->planes);
      if ((tone + 0.5F) / TONES > 2 * deviation)
        break;
    }
  return deviation;
}

void
acuity_photo_tables_init (AcuityPhotoTables *tables, const AcuityPhotoNoise *noise)
{
  const AcuityPhotoSummary luma = acuity_photo_noise_summarize (noise, 0);
  const AcuityPhotoSummary color = acuity_photo_noise_summarize (noise, 1);

  *tables = (AcuityPhotoTables){ 0 };
  fill_fine (&tables->fine[0], noise, 0);
  fill_fine (&tables->fine[1], noise, 1);
  fill_coarse (&tables->coarse, &color);
  if (luma.by_scale[1] > luma.by_scale[0])
    tables->correlation = 1 - sqrtf (luma.by_scale[0] / luma.by_scale[1]);
  for (int end = 0; end < 2; end++)
    tables->clipped_noise[end] = noise->exceeds[end] ? 0 : clipped_noise (noise, end);
}
