#include "core/filters/photo/traits.h"

#include "core/filters/photo/learned-formulas.h"
#include "core/filters/photo/transforms.h"

#define SIDE PHOTO_BLOCK
#define AREA PHOTO_BLOCK_AREA
#define FIRST_MIDDLE_BAND 2
#define FIRST_FINE_BAND 5

typedef struct
{
  float planes[3][AREA];
} Block;

typedef struct
{
  float sum, count;
} Mean;

static void
add (Mean *mean, float value)
{
  mean->sum += value;
  mean->count++;
}

static float
mean_of (Mean mean)
{
  return mean.sum / mean.count;
}

static gboolean
fetch (const AcuityImage *image, int left, int top, float exposure, Block *block)
{
  for (int i = 0; i < AREA; i++)
    {
      float color[3];

      if (!photo_fetch (image, left + i % SIDE, top + i / SIDE, color))
        return FALSE;
      for (int c = 0; c < 3; c++)
        block->planes[c][i] = photo_squeeze (color[c] * exposure);
    }
  return TRUE;
}

static void
find_shares (const Block *block, float *traits)
{
  int repeats = 0, black = 0, white = 0;

  for (int c = 0; c < 3; c++)
    for (int i = 0; i < AREA; i++)
      {
        const float *value = &block->planes[c][i];

        repeats += i % SIDE > 0 && value[0] == value[-1];
        black += fabsf (*value) < 1e-3F;
        white += fabsf (*value - 1) < 1e-3F;
      }
  traits[PHOTO_TRAIT_REPEATS] = (float)repeats / (3 * (AREA - SIDE));
  traits[PHOTO_TRAIT_BLACK] = (float)black / (3 * AREA);
  traits[PHOTO_TRAIT_WHITE] = (float)white / (3 * AREA);
}

static void
make_opponent (Block *block)
{
  for (int i = 0; i < AREA; i++)
    {
      float color[3] = { block->planes[0][i], block->planes[1][i], block->planes[2][i] };

      photo_to_opponent (color);
      for (int c = 0; c < 3; c++)
        block->planes[c][i] = color[c];
    }
}

static float
slant_of (const float *luma)
{
  float falling = 0, rising = 0;

  for (ptrdiff_t y = 0; y + 1 < SIDE; y++)
    for (const float *at = luma + y * SIDE; at + 1 < luma + (y + 1) * SIDE; at++)
      {
        falling += (at[SIDE + 1] - at[0]) * (at[SIDE + 1] - at[0]);
        rising += (at[SIDE] - at[1]) * (at[SIDE] - at[1]);
      }
  return fabsf (sqrtf (falling) - sqrtf (rising)) / (SIDE - 1);
}

/* A bump is how far a pixel lies from the mean of its four neighbours. */
static void
find_bumps (const float *luma, float *traits)
{
  Mean sizes = { 0 }, cubes = { 0 }, fourths = { 0 }, quarters[4] = { { 0 } };
  float calmest = INFINITY;

  for (ptrdiff_t y = 1; y + 1 < SIDE; y++)
    for (int x = 1; x + 1 < SIDE; x++)
      {
        const float *at = luma + y * SIDE + x;
        const float bump = *at - (at[-SIDE] + at[SIDE] + at[-1] + at[1]) / 4;
        const float square = bump * bump;

        add (&sizes, fabsf (bump));
        add (&cubes, square * bump);
        add (&fourths, square * square);
        add (&quarters[2 * (y >= SIDE / 2) + (x >= SIDE / 2)], square);
      }
  for (int i = 0; i < 4; i++)
    calmest = MIN (calmest, mean_of (quarters[i]));
  traits[PHOTO_TRAIT_BUMPS_1] = mean_of (sizes);
  traits[PHOTO_TRAIT_BUMPS_3] = cbrtf (mean_of (cubes));
  traits[PHOTO_TRAIT_BUMPS_4] = sqrtf (sqrtf (mean_of (fourths)));
  traits[PHOTO_TRAIT_SLANT] = slant_of (luma);
  traits[PHOTO_TRAIT_CALMEST] = sqrtf (calmest);
}

static void
transform (Block *block)
{
  for (int c = 0; c < 3; c++)
    {
      for (ptrdiff_t y = 0; y < SIDE; y++)
        photo_dct (block->planes[c] + y * SIDE, 1);
      for (int x = 0; x < SIDE; x++)
        photo_dct (block->planes[c] + x, SIDE);
    }
}

static void
find_spectra (const Block *block, float *traits)
{
  Mean means[PHOTO_TRAIT_BUMPS_1] = { { 0 } }, energy = { 0 }, with_red = { 0 },
       with_purple = { 0 };

  for (int i = 1; i < AREA; i++)
    {
      const int band = acuity_photo_band (i), u = i % SIDE, v = i / SIDE;
      const float luma = block->planes[0][i], red = block->planes[1][i];
      const float purple = block->planes[2][i];

      add (&means[PHOTO_TRAIT_LUMA_BANDS + band - 1], luma * luma);
      add (&means[PHOTO_TRAIT_CHROMA_BANDS + band - 1], (red * red + purple * purple) / 2);
      if (band < FIRST_MIDDLE_BAND)
        continue;
      if (u > 2 * v || v > 2 * u)
        add (&means[u > v ? PHOTO_TRAIT_ACROSS : PHOTO_TRAIT_DOWN], luma * luma);
      add (&means[PHOTO_TRAIT_RED], red * red);
      add (&energy, luma * luma);
      add (&with_red, luma * red);
      add (&with_purple, luma * purple);
      add (&means[band < FIRST_FINE_BAND ? PHOTO_TRAIT_TYPICAL_MIDDLE : PHOTO_TRAIT_TYPICAL_FINE],
           fabsf (luma));
      add (&means[PHOTO_TRAIT_TYPICAL_CHROMA], (fabsf (red) + fabsf (purple)) / 2);
    }
  for (int i = 0; i < PHOTO_TRAIT_BUMPS_1; i++)
    if (i != PHOTO_TRAIT_FOLLOWS)
      traits[i] = i < PHOTO_TRAIT_FOLLOWS ? sqrtf (mean_of (means[i])) : mean_of (means[i]);
  traits[PHOTO_TRAIT_FOLLOWS] = hypotf (mean_of (with_red), mean_of (with_purple))
                                / hypotf (sqrtf (mean_of (energy)), 1e-6F);
  traits[PHOTO_TRAIT_SATURATION] = hypotf (block->planes[1][0], block->planes[2][0]) / SIDE;
  traits[PHOTO_TRAIT_GREY] = block->planes[0][0] * PHOTO_ROOT_THIRD / SIDE;
}

void
acuity_photo_traits (const AcuityImage *image, int left, int top, float exposure,
                     float traits[PHOTO_TRAITS])
{
  Block block;

  memset (traits, 0, PHOTO_TRAITS * sizeof *traits);
  if (!fetch (image, left, top, exposure, &block))
    return;
  find_shares (&block, traits);
  make_opponent (&block);
  find_bumps (block.planes[0], traits);
  transform (&block);
  find_spectra (&block, traits);
  for (int i = 0; i <= PHOTO_TRAIT_CALMEST; i++)
    traits[i] = asinhf (510 * traits[i]) / 2 - 1;
  traits[PHOTO_TRAIT_SHOWS] = 1;
}
