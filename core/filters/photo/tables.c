#include "core/filters/photo/tables.h"

static AcuityPhotoNoise
white_noise (const AcuityPhotoNoise *measured, float deviation)
{
  AcuityPhotoNoise noise = { measured->planes };

  for (int tone = 0; tone < PHOTO_TONES; tone++)
    for (int plane = 0; plane < 3; plane++)
      for (int band = 0; band < PHOTO_BANDS; band++)
        noise.tones[tone].bands[plane][band] = deviation * deviation;
  for (int end = 0; end < 2; end++)
    noise.clipped_noise[end] = MIN (measured->clipped_noise[end], deviation);
  return noise;
}

static void
fill_fine (AcuityPhotoTable *table, const AcuityPhotoNoise *noise, int plane, float gain)
{
  for (int shade = 0; shade < PHOTO_SHADES; shade++)
    {
      float tone = CLAMP ((shade + 0.5F) * PHOTO_TONES / PHOTO_SHADES - 0.5F, 0, PHOTO_TONES - 1);
      int darker = MIN ((int)tone, PHOTO_TONES - 2);
      float bands[PHOTO_BANDS];

      for (int band = 0; band < PHOTO_BANDS; band++)
        bands[band] = gain
                      * (noise->tones[darker].bands[plane][band] * (darker + 1 - tone)
                         + noise->tones[darker + 1].bands[plane][band] * (tone - darker));
      for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
        table->variance[shade][i] = bands[acuity_photo_band (i)];
      table->deviation = MAX (table->deviation, sqrtf (acuity_photo_pixel_variance (bands)));
    }
}

static void
fill_coarse (AcuityPhotoTable *table, const float bands[PHOTO_BANDS], float gain)
{
  gain /= PHOTO_COARSE_SCALE * PHOTO_COARSE_SCALE;
  for (int shade = 0; shade < PHOTO_SHADES; shade++)
    for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
      table->variance[shade][i] = gain * bands[acuity_photo_band (i)];
  table->deviation = sqrtf (gain * acuity_photo_pixel_variance (bands));
}

static float
correlation (const AcuityPhotoNoise *noise)
{
  float low = 0;
  float high = 0;

  for (int tone = 0; tone < PHOTO_TONES; tone++)
    {
      low += noise->shares[tone] * noise->tones[tone].bands[0][2];
      high += noise->shares[tone] * noise->tones[tone].bands[0][PHOTO_BANDS - 1];
    }
  return low > high ? 1 - sqrtf (high / low) : 0;
}

AcuityPhotoTables *
acuity_photo_tables_new (const AcuityPhotoNoise *noise, const AcuityPhotoSettings *settings)
{
  AcuityPhotoTables *tables = g_new0 (AcuityPhotoTables, 1);
  AcuityPhotoNoise given = white_noise (noise, settings->sigma / 255);

  if (settings->noise == ACUITY_PHOTO_NOISE_MANUAL)
    noise = &given;
  for (int plane = 0; plane < noise->planes; plane++)
    {
      float strength = plane == 0 ? settings->luma : settings->chroma;

      fill_fine (&tables->fine[plane], noise, plane, strength * strength);
      fill_coarse (&tables->coarse[plane], noise->blotches[plane], strength * strength);
      tables->has_blotches |= tables->coarse[plane].deviation > 0;
    }
  tables->correlation = correlation (noise);
  for (int end = 0; end < 2; end++)
    tables->clipped_noise[end] = noise->clipped_noise[end] * MIN (settings->luma, 1);
  return tables;
}
