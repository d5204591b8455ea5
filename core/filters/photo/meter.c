#include "core/filters/photo/meter.h"

#include "core/filters/photo/learned-formulas.h"
#include "core/filters/photo/traits.h"
#include "core/lib/network/network.h"

#define CELL (2 * PHOTO_BLOCK)
#define LEVEL (1.0 / 255)
#define BLANK 0.85F /* Flat, but for one edge. */

/* The network's outputs. The trusts are in luma, in chroma and in the verdict. */
enum
{
  LEVELS = 0,
  TRUSTS = 2 * PHOTO_BANDS,
  VERDICT = TRUSTS + 3,
  OUTPUTS
};

/* The sums of a cell's blocks. */
typedef struct
{
  float grey, blocks;
  float blanks; /* Paper, borders and clipped light have no noise, but next to no say either. */
} Cell;

static const AcuityNetwork *
network (void)
{
  return acuity_network_find ("photo-meter");
}

gsize
acuity_photo_meter_bytes (int width, int height)
{
  return acuity_network_scratch_bytes (network (), acuity_cpu_backend (),
                                       acuity_divide_up (width, CELL),
                                       acuity_divide_up (height, CELL), 1);
}

static double
weight_of (double trust, double blocks)
{
  return (pow (1 + exp (-trust), -3) + 1e-9) * blocks;
}

static void
add_cell (AcuityPhotoReading *reading, const double outputs[OUTPUTS], Cell cell)
{
  const float grey = cell.grey / cell.blocks;
  const double own_tone = photo_tone (grey);
  const double varied = cell.blocks - cell.blanks;
  const double counted = varied + 1e-3 * cell.blanks;
  const double say = weight_of (outputs[TRUSTS + 2], cell.blocks);
  const double narrowing = photo_narrowing (grey);
  double nearness[PHOTO_TONES];

  reading->pixels[(int)(own_tone + 0.5)] += cell.blocks * PHOTO_BLOCK_AREA;
  reading->verdict_weight += say;
  reading->verdict += say * outputs[VERDICT];
  for (int tone = 0; tone < PHOTO_TONES; tone++)
    {
      const double squared = (own_tone - tone) * (own_tone - tone);

      nearness[tone] = exp (-squared) + 0.02 / (1 + squared);
    }
  for (int plane = 0; plane < 2; plane++)
    {
      const double trust = weight_of (outputs[TRUSTS + plane], counted);

      for (int tone = 0; tone < PHOTO_TONES; tone++)
        reading->weights[tone][plane] += trust * nearness[tone];
      for (int band = 0; band < PHOTO_BANDS; band++)
        {
          const double found = MIN (outputs[LEVELS + plane * PHOTO_BANDS + band], asinh (255));
          const double level = asinh (sinh (found) * narrowing) * varied / counted;

          for (int tone = 0; tone < PHOTO_TONES; tone++)
            reading->levels[tone][plane][band] += trust * nearness[tone] * level;
        }
    }
}

static void
enter (const AcuityTensor *input, const AcuityImage *window, float exposure, Cell *cells)
{
  for (int y = 0; y < input->rect.height; y++)
    for (int x = 0; x < input->rect.width; x++)
      {
        Cell *cell = &cells[y / 2 * (input->rect.width / 2) + x / 2];
        float traits[PHOTO_TRAITS];

        acuity_photo_traits (window, x * PHOTO_BLOCK, y * PHOTO_BLOCK, exposure, traits);
        for (int first = 0; first < PHOTO_TRAITS; first += 16)
          network_put (input, first, x, y, traits + first);
        cell->grey += traits[PHOTO_TRAIT_GREY];
        cell->blocks += traits[PHOTO_TRAIT_SHOWS];
        cell->blanks += traits[PHOTO_TRAIT_REPEATS] > BLANK ? 1 : 0;
      }
}

void
acuity_photo_meter_read (AcuityLane *lane, const AcuityImage *window, float exposure,
                         AcuityPhotoReading *reading)
{
  const int columns
      = acuity_round_up (acuity_divide_up (window->width, CELL), network ()->unit / 2);
  const int rows = acuity_round_up (acuity_divide_up (window->height, CELL), network ()->unit / 2);
  g_autofree Cell *cells = g_new0 (Cell, (gsize)columns * rows);
  AcuityNetworkPass pass;

  acuity_network_begin (&pass, network (), lane, 2 * columns, 2 * rows,
                        (AcuityRect){ 0, 0, columns, rows });
  if (!acuity_lane_ok (lane))
    return;
  enter (&pass.input, window, exposure, cells);
  acuity_network_run (&pass);
  for (int i = 0; i < columns * rows && acuity_lane_ok (lane); i++)
    {
      double outputs[OUTPUTS];

      for (int channel = 0; channel < OUTPUTS; channel++)
        outputs[channel]
            = PHOTO_GAIN * network_get (&pass.output, channel, i % columns, i / columns);
      if (cells[i].blocks > 0)
        add_cell (reading, outputs, cells[i]);
    }
}

void
acuity_photo_reading_add (AcuityPhotoReading *sum, const AcuityPhotoReading *part)
{
  sum->verdict_weight += part->verdict_weight;
  sum->verdict += part->verdict;
  for (int tone = 0; tone < PHOTO_TONES; tone++)
    {
      sum->pixels[tone] += part->pixels[tone];
      for (int plane = 0; plane < 2; plane++)
        {
          sum->weights[tone][plane] += part->weights[tone][plane];
          for (int band = 0; band < PHOTO_BANDS; band++)
            sum->levels[tone][plane][band] += part->levels[tone][plane][band];
        }
    }
}

double
acuity_photo_reading_pixels (const AcuityPhotoReading *reading)
{
  double pixels = 0;

  for (int tone = 0; tone < PHOTO_TONES; tone++)
    pixels += reading->pixels[tone];
  return pixels;
}

/* What is under `least` a pixel is the meter's own unrest, and fades out. */
static void
fill_bands (float bands[PHOTO_BANDS], const double *levels, double weight, double scale,
            double least)
{
  double kept;

  for (int band = 0; band < PHOTO_BANDS; band++)
    bands[band] = (float)pow (sinh (MAX (levels[band] / weight, 0)) * LEVEL * scale, 2);
  kept = CLAMP (2 * sqrtf (acuity_photo_pixel_variance (bands)) / least - 1, 0, 1);
  for (int band = 0; band < PHOTO_BANDS; band++)
    bands[band] *= (float)(kept * kept);
}

void
acuity_photo_reading_finish (const AcuityPhotoReading *reading, AcuityPhotoNoise *noise)
{
  const double pixels = acuity_photo_reading_pixels (reading);
  double scale;

  if (pixels == 0)
    return;
  /* The network sees grey as three equal channels. */
  scale = noise->planes == 1 ? PHOTO_ROOT_THIRD : 1;
  scale *= CLAMP (0.5 + reading->verdict / reading->verdict_weight / 2, 0, 1);
  for (int tone = 0; tone < PHOTO_TONES; tone++)
    {
      noise->shares[tone] = (float)(reading->pixels[tone] / pixels);
      for (int plane = 0; plane < MIN (noise->planes, 2); plane++)
        fill_bands (noise->tones[tone].bands[plane], reading->levels[tone][plane],
                    reading->weights[tone][plane], scale, 0.4 * LEVEL);
    }
}
