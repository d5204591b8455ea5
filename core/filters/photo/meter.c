#include "core/filters/photo/meter.h"

#include "core/filters/photo/learned-formulas.h"
#include "core/lib/network/network.h"

#define NETWORK "photo-meter"
#define CELL 16
#define LEVEL (1.0 / 255)

gsize
acuity_photo_meter_bytes (int width, int height)
{
  return acuity_image_bytes (width / 2 + CELL, height / 2 + CELL, 1) + ((gsize)4 << 20);
}

static int
count_visible (const AcuityImage *window, int left, int top)
{
  int count = 0;

  for (int y = top; y < top + CELL; y++)
    for (int x = left; x < left + CELL; x++)
      count += photo_fetch (window, x, y, (float[3]){ 0 });
  return count;
}

static float
cell_grey (const AcuityImage *greys, int column, int row)
{
  const int side = CELL / 2;
  float sum = 0;

  for (int y = row * side; y < (row + 1) * side; y++)
    for (int x = column * side; x < (column + 1) * side; x++)
      sum += acuity_row (greys, 0, y)[x];
  return sum / (float)(side * side);
}

static void
add_cell (AcuityPhotoReading *reading, const AcuityTensor *cells, int column, int row,
          float grey, int visible)
{
  const double share = (double)visible / (CELL * CELL);
  const double scale = photo_narrowing (grey) / PHOTO_GAIN;
  const float own_tone = photo_tone (grey);

  reading->pixels[(int)(own_tone + 0.5F)] += visible;
  for (int plane = 0; plane < 2; plane++)
    {
      const double doubt = network_get (cells, 2 * PHOTO_BANDS + plane, column, row) * scale;
      const double trust = pow (share, 4) / pow (1 + MAX (doubt, 0) / 0.002, 3);

      for (int tone = 0; tone < PHOTO_TONES; tone++)
        {
          const double squared = ((double)own_tone - tone) * ((double)own_tone - tone);
          const double weight = trust * (exp (-0.5 * squared) + 0.02 / (1 + squared));

          reading->weights[tone][plane] += weight;
          for (int band = 0; band < PHOTO_BANDS; band++)
            reading->deviations[tone][plane][band]
                += weight * scale
                   * network_get (cells, plane * PHOTO_BANDS + band, column, row);
        }
    }
}

void
acuity_photo_meter_read (AcuityLane *lane, const AcuityImage *window, float exposure, AcuityPhotoReading *reading)
{
  const int columns = acuity_divide_up (window->width, CELL);
  const int rows = acuity_divide_up (window->height, CELL);
  AcuityPhotoEnd entry = { .source = *window, .exposure = exposure,
                           .to = acuity_lane_image (lane, columns * CELL / 2, rows * CELL / 2, 1) };
  AcuityNetworkPass pass;

  /* In place of hints, a constant serves it as a bias. */
  for (int i = 0; i < PHOTO_TONES * PHOTO_HINTS; i++)
    entry.hints.tones[i / PHOTO_HINTS][i % PHOTO_HINTS] = 1.0F / 64;
  acuity_network_begin (&pass, acuity_network_find (NETWORK), lane, entry.to.width, entry.to.height,
                        (AcuityRect){ 0, 0, columns, rows });
  entry.tensor = pass.input;
  acuity_photo_stages (lane->backend)->enter (lane, &entry);
  acuity_network_run (&pass);
  for (int row = 0; row < rows && acuity_lane_ok (lane); row++)
    for (int column = 0; column < columns; column++)
      add_cell (reading, &pass.output, column, row, cell_grey (&entry.to, column, row),
                count_visible (window, column * CELL, row * CELL));
}

void
acuity_photo_reading_add (AcuityPhotoReading *sum, const AcuityPhotoReading *part)
{
  for (int tone = 0; tone < PHOTO_TONES; tone++)
    {
      sum->pixels[tone] += part->pixels[tone];
      for (int plane = 0; plane < 2; plane++)
        {
          sum->weights[tone][plane] += part->weights[tone][plane];
          for (int band = 0; band < PHOTO_BANDS; band++)
            sum->deviations[tone][plane][band] += part->deviations[tone][plane][band];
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
fill_bands (float bands[PHOTO_BANDS], const double *sums, double scale, double least)
{
  double kept;

  for (int band = 0; band < PHOTO_BANDS; band++)
    bands[band] = (float)pow (MAX (sums[band] * scale, 0), 2);
  kept = CLAMP (2 * sqrtf (acuity_photo_pixel_variance (bands)) / least - 1, 0, 1);
  for (int band = 0; band < PHOTO_BANDS; band++)
    bands[band] *= (float)(kept * kept);
}

void
acuity_photo_reading_finish (const AcuityPhotoReading *reading, AcuityPhotoNoise *noise)
{
  const double pixels = acuity_photo_reading_pixels (reading);
  /* The network sees grey as three equal channels. */
  const double scale = noise->planes == 1 ? PHOTO_ROOT_THIRD : 1;

  for (int tone = 0; tone < PHOTO_TONES && pixels >= PHOTO_BLOCK_AREA; tone++)
    {
      noise->shares[tone] = (float)(reading->pixels[tone] / pixels);
      for (int plane = 0; plane < MIN (noise->planes, 2); plane++)
        fill_bands (noise->tones[tone].bands[plane], reading->deviations[tone][plane],
                    scale / reading->weights[tone][plane], 0.4 * LEVEL);
    }
}
