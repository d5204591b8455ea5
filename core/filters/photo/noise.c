/* Tells noise from detail. The flattest blocks hold noise and a little detail. White noise shows as
 * a floor under their spectrum. A camera's noise is correlated, and rises towards low frequencies
 * as detail does; but it levels off there, where detail goes on rising. */
#include "core/filters/photo/noise.h"

#include "core/parallel.h"

#define FINEST (PHOTO_BANDS - 1)
#define ALL_TONES (-1)
#define LEVEL (1.0F / 255)

/* Fewer blocks than this give no spectrum worth having. */
#define FEWEST_BLOCKS 24

typedef struct
{
  float detail;
  int tone;
  const AcuityPhotoSample *sample;
} Entry;

/* The samples from the flattest on, as each half of their coefficients sees them. */
typedef struct
{
  const GArray *samples;
  GArray *entries[2];
  int counts[PHOTO_TONES];
} Ranking;

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const Entry *first = a;
  const Entry *second = b;

  return (first->detail > second->detail) - (first->detail < second->detail);
}

static int
tone_of (const AcuityPhotoSample *sample)
{
  return CLAMP ((int)(sample->brightness * PHOTO_TONES), 0, PHOTO_TONES - 1);
}

static float
detail (const AcuityPhotoSample *sample, int half)
{
  float sum = 0;

  for (int plane = 0; plane < 3; plane++)
    for (int band = 1; band < FINEST - 1; band++)
      sum += sample->energy[half][plane][band];
  return sum;
}

static void
rank_halves (int start, int end, gpointer data)
{
  Ranking *ranking = data;

  for (int half = start; half < end; half++)
    {
      for (guint i = 0; i < ranking->samples->len; i++)
        {
          const AcuityPhotoSample *sample = &g_array_index (ranking->samples, AcuityPhotoSample, i);
          /* An edge through a block's middle shows in one half alone. */
          Entry entry = { MAX (detail (sample, half), detail (sample, !half) / 4), tone_of (sample),
                          sample };

          g_array_append_val (ranking->entries[half], entry);
        }
      g_array_sort (ranking->entries[half], compare_entries);
    }
}

static Ranking
rank (const GArray *samples)
{
  Ranking ranking = { samples };

  for (int half = 0; half < 2; half++)
    ranking.entries[half] = g_array_sized_new (FALSE, FALSE, sizeof (Entry), samples->len);
  for (guint i = 0; i < samples->len; i++)
    ranking.counts[tone_of (&g_array_index (samples, AcuityPhotoSample, i))]++;
  acuity_parallel (2, 2, rank_halves, &ranking);
  return ranking;
}

static void
ranking_clear (Ranking *ranking)
{
  g_array_unref (ranking->entries[0]);
  g_array_unref (ranking->entries[1]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Ranking, ranking_clear)

/* The mean spectrum of this share of a tone's blocks. Band 0 stays empty. */
static AcuityPhotoSpectrum
flattest (const Ranking *ranking, int tone, double share)
{
  int count = tone == ALL_TONES ? (int)ranking->entries[0]->len : ranking->counts[tone];
  int wanted = MIN (count, MAX ((int)(count * share), FEWEST_BLOCKS));
  AcuityPhotoSpectrum spectrum = { 0 };
  int sizes[PHOTO_BANDS] = { 0 };

  for (int i = 0; i < PHOTO_BLOCK_AREA; i++)
    sizes[acuity_photo_band (i)]++;
  for (int half = 0; half < 2; half++)
    for (int i = 0, taken = 0; taken < wanted; i++)
      {
        const Entry *entry = &g_array_index (ranking->entries[half], Entry, i);

        if (tone != ALL_TONES && entry->tone != tone)
          continue;
        taken++;
        for (int plane = 0; plane < 3; plane++)
          for (int band = 1; band < PHOTO_BANDS; band++)
            spectrum.bands[plane][band]
                += entry->sample->energy[!half][plane][band] / (float)(sizes[band] * wanted);
      }
  return spectrum;
}

/* 1 up to `full`, and 0 from `none`. */
static float
fade (float value, float full, float none)
{
  return CLAMP ((none - value) / (none - full), 0, 1);
}

static float
ratio (float value, float divisor)
{
  return value / MAX (divisor, 1e-20F);
}

/* The floor that is left when detail, which falls about as the frequency squared, is taken off. */
static float
white_part (const float bands[PHOTO_BANDS])
{
  return MAX (bands[FINEST] - 0.6F * MAX (bands[FINEST - 2] - bands[FINEST], 0), 0);
}

/* Lowers the bands to a curve that levels off: no step towards the mean is much steeper than the
 * steps before it, or steeper than a camera's. */
static void
level_off (float bands[PHOTO_BANDS], int plane)
{
  const float steepest[2][FINEST] = {
    { 1.6F, 1.45F, 1.7F, 2.8F, 4, 6, 10 },
    { 4, 6, 6, 6, 6, 6, 10 },
  };
  /* What rounding to 8 bits adds. It hides the slope of the noise beneath it. */
  const float rounding = 0.5F * LEVEL * LEVEL;
  float slope = G_MAXFLOAT;

  bands[0] = G_MAXFLOAT;
  for (int band = FINEST - 1; band >= 0; band--)
    {
      float step = MIN (ratio (bands[band], bands[band + 1]), steepest[plane > 0][band]);

      step = MIN (step, slope);
      bands[band] = bands[band + 1] * step;
      if (bands[band] > rounding && band < FINEST - 1 && MAX (step * step, 1) <= slope)
        slope = powf (MAX (step, 1), 1.5F);
    }
}

/* From 0 to 1, how far what is not white is believed to be noise. One sign is that the luminance
 * rises little from the fine scale to the coarse. Another is that both colour planes have nearly as
 * much of it, as a scene's fine detail seldom does. */
static float
trust_in_grain (const Ranking *ranking, const AcuityPhotoSpectrum *coarse)
{
  AcuityPhotoSpectrum fine = flattest (ranking, ALL_TONES, 0.2);
  /* White noise is level, and would make any detail beneath it look level too. */
  float white = white_part (fine.bands[0]);
  float rise = sqrtf (ratio (MAX (coarse->bands[0][4] + coarse->bands[0][5] - 2 * white, 0),
                             2 * (fine.bands[0][3] - white)));
  float grain[3];

  for (int plane = 0; plane < 3; plane++)
    grain[plane] = MAX (fine.bands[plane][2] - white_part (fine.bands[plane]), 0);
  return MAX (fade (rise, 2.2F, 3),
              1 - fade (sqrtf (ratio (MIN (grain[1], grain[2]), grain[0])), 0.3F, 0.45F));
}

/* A camera smooths faint noise away in the flattest parts, so the rest has more than they show.
 * This says, from 0 to 1, how much the spectrum looks like that: faint, and with no fine noise. */
static float
smoothing (const AcuityPhotoSpectrum *fine)
{
  return (1 - fade (ratio (fine->bands[0][4], fine->bands[0][FINEST]), 2, 8))
         * fade (sqrtf (fine->bands[0][3]), 5 * LEVEL, 13 * LEVEL);
}

/* The correlated noise of the whole layer. */
static AcuityPhotoSpectrum
fit_grain (const AcuityPhotoSpectrum *fine, float trust, float smoothed, int planes)
{
  const float harmless = 1.4F * LEVEL;
  AcuityPhotoSpectrum grain = *fine;
  float variance = 0;
  float kept;

  for (int plane = 0; plane < planes; plane++)
    {
      float *bands = grain.bands[plane];
      float white = white_part (bands);

      level_off (bands, plane);
      for (int band = 0; band < PHOTO_BANDS; band++)
        bands[band] = (1 + (plane ? 4 : 3) * smoothed) * MAX (bands[band] - white, 0);
      variance += acuity_photo_pixel_variance (bands) / planes;
    }
  /* What is not believed is lowered to a strength whose loss nobody would see. */
  kept = MIN (ratio (harmless * harmless, variance), 1);
  kept += (1 - kept) * trust;
  for (int plane = 0; plane < planes; plane++)
    for (int band = 0; band < PHOTO_BANDS; band++)
      grain.bands[plane][band] *= kept;
  return grain;
}

/* The coarse colour noise that is not white. Noise is about as strong in both colour planes, while
 * a scene's colours vary mostly along one line, and with its luminance. Unlike edges, blotches also
 * tilt the flattest of the fine blocks. */
static void
fit_blotches (const AcuityPhotoSpectrum *fine, const AcuityPhotoSpectrum *coarse, float least,
              float blotches[PHOTO_BANDS])
{
  const float leak = 0.3F;
  const float white = MAX (white_part (fine->bands[1]), white_part (fine->bands[2]));
  const float grain = MAX (MIN (fine->bands[1][2], fine->bands[2][2]) - white, 0);
  const float tilt = MIN (fine->bands[1][1], fine->bands[2][1]) - 1.15F * white - 2 * grain;

  for (int band = FINEST; band >= 2; band--)
    {
      float less = MIN (coarse->bands[1][band], coarse->bands[2][band]) - white;
      float more = MAX (coarse->bands[1][band], coarse->bands[2][band]) - white;
      float seen = (less - leak * more) / (1 - leak) - 0.01F * coarse->bands[0][band];

      blotches[band]
          = MAX (MIN (seen, band < 4 ? MIN (4 * blotches[band + 1], 16 * tilt) : 4 * tilt), 0);
    }
  /* The lowest bands feel every slope of the scene, so they cannot be measured. */
  blotches[0] = blotches[1] = 2 * blotches[2];
  for (int band = 0; band < 5; band++)
    blotches[band] = MAX (blotches[band], least);
  if (blotches[2] < MAX (white, LEVEL * LEVEL))
    memset (blotches, 0, PHOTO_BANDS * sizeof *blotches);
}

/* In the units of the fine spectrum. */
static AcuityPhotoSpectrum
flattest_coarse (const AcuityPhotoSurvey *survey)
{
  g_auto (Ranking) ranking = rank (survey->coarse);
  AcuityPhotoSpectrum spectrum = flattest (&ranking, ALL_TONES, 0.1);

  for (int plane = 0; plane < 3; plane++)
    for (int band = 0; band < PHOTO_BANDS; band++)
      spectrum.bands[plane][band] *= PHOTO_COARSE_SCALE * PHOTO_COARSE_SCALE;
  return spectrum;
}

static float
middle_energy (const AcuityPhotoSpectrum *spectrum)
{
  return spectrum->bands[0][3] + spectrum->bands[0][4] + spectrum->bands[0][5];
}

/* A tone may have no flat block at all, as the greys of printed text do not. It may differ much
 * from the whole layer only where its spectrum is level. */
static float
white_in_tone (const AcuityPhotoSpectrum *own, const AcuityPhotoSpectrum *all, int plane)
{
  float white = white_part (own->bands[plane]);
  float usual = white_part (all->bands[plane]);
  float cautious = CLAMP (white, 0.7F * usual, 1.5F * usual);
  float level = fade (ratio (own->bands[plane][3], own->bands[plane][FINEST]), 1.6F, 3.2F);

  return cautious + level * (white - cautious);
}

/* Tones with too few blocks take the nearest one's noise. */
static int
nearest_tone (const Ranking *ranking, int tone)
{
  for (int distance = 0; distance < PHOTO_TONES; distance++)
    for (int other = tone - distance; other <= tone + distance; other += MAX (2 * distance, 1))
      if (other >= 0 && other < PHOTO_TONES && ranking->counts[other] >= 4 * FEWEST_BLOCKS)
        return other;
  return ALL_TONES;
}

/* Clipping narrows the noise near a limit, so it is read two deviations away. */
static float
clipped_noise (const float whites[PHOTO_TONES], gboolean at_top)
{
  float deviation = 0;

  for (int tone = 0; tone < PHOTO_TONES / 2; tone++)
    {
      deviation = sqrtf (whites[at_top ? PHOTO_TONES - 1 - tone : tone]);
      if ((tone + 0.5F) / PHOTO_TONES > 2 * deviation)
        break;
    }
  return deviation;
}

void
acuity_photo_noise_fit (AcuityPhotoNoise *noise, const AcuityPhotoSurvey *survey)
{
  g_auto (Ranking) fine = rank (survey->fine);
  AcuityPhotoSpectrum flat = flattest (&fine, ALL_TONES, 0.3);
  AcuityPhotoSpectrum flat_coarse = flattest_coarse (survey);
  float trust = survey->coarse->len > 0 ? trust_in_grain (&fine, &flat_coarse) : 0;
  /* Without colour, there is less to tell it from a paper's or a wall's own grain. */
  float smoothed = smoothing (&flat) * (survey->planes == 1 ? 0.25F : 1);
  AcuityPhotoSpectrum grain = fit_grain (&flat, trust, smoothed, survey->planes);
  float whites[PHOTO_TONES] = { 0 };

  *noise = (AcuityPhotoNoise){ survey->planes, .is_sparse = survey->is_sparse };
  if (survey->fine->len == 0 || survey->fine->len < survey->drawn / 8)
    return;
  for (int tone = 0; tone < PHOTO_TONES; tone++)
    {
      AcuityPhotoSpectrum own = flattest (&fine, nearest_tone (&fine, tone), 0.25);
      float gain = ratio (middle_energy (&own), middle_energy (&flat));

      gain = CLAMP (gain, 0.5F, 1.5F + 1.5F * trust * smoothed);
      noise->shares[tone] = (float)fine.counts[tone] / survey->fine->len;
      for (int plane = 0; plane < noise->planes; plane++)
        {
          float white = white_in_tone (&own, &flat, plane);

          whites[tone] += white / noise->planes;
          for (int band = 0; band < PHOTO_BANDS; band++)
            noise->tones[tone].bands[plane][band] = white + gain * grain.bands[plane][band];
        }
    }
  for (int plane = 1; plane < noise->planes; plane++)
    fit_blotches (&flat, &flat_coarse, grain.bands[plane][0] * (0.25F + smoothed),
                  noise->blotches[plane]);
  for (int end = 0; end < 2; end++)
    noise->clipped_noise[end] = survey->exceeds[end] ? 0 : clipped_noise (whites, end);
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

      summary.by_brightness[tone * 3 / PHOTO_TONES]
          += acuity_photo_pixel_variance (own) * 3 / PHOTO_TONES;
      for (int band = 0; band < PHOTO_BANDS; band++)
        bands[band] += noise->shares[tone] * own[band];
    }
  summary.overall = acuity_photo_pixel_variance (bands);
  summary.by_scale[0] = bands[FINEST];
  summary.by_scale[1] = bands[3];
  summary.by_scale[2] = MAX (bands[0], bands[FINEST] + noise->blotches[plane][2]);
  return summary;
}
