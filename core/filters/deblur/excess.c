#include "core/filters/deblur/excess.h"

#define DIRECTIONS 4
#define OCTAVES 3
#define LEAK                                                                                       \
  0.003F /* What any kernel is allowed to pass, for its errors and the picture's cuts.             \
          */

typedef struct
{
  double found, usual, noise;
} Sums;

/* The last of each direction is the band that the kernel passes, which tells the contrast. */
static void
add_up (const AcuitySlopes *slopes, const AcuityWaves *picture, const AcuityWaves *gains,
        Sums sums[DIRECTIONS][OCTAVES + 1])
{
  for (int y = -picture->height / 2; y < picture->height / 2; y++)
    for (int x = 0; x < picture->width / 2; x++)
      {
        const float across = (float)(2 * G_PI * x / picture->width);
        const float down = (float)(2 * G_PI * y / picture->height);
        const float rough = 4 - 2 * cosf (across) - 2 * cosf (down);
        const float passed = acuity_power (*acuity_waves_at (gains, x, y));
        const float trust = acuity_slopes_trust (passed, rough);
        const int octave = -ilogbf (hypotf (across, down) / 2.8F + 1e-6F) - 1;
        Sums *own = sums[(int)(atan2f (down, across) / G_PI * DIRECTIONS + DIRECTIONS + 0.5)
                         % DIRECTIONS];
        const Sums at
            = { (acuity_power (*acuity_waves_at (picture, x, y))
                 + acuity_power (*acuity_waves_at (picture, -x, -y)))
                    / (2 * slopes->area),
                acuity_slopes_usual (passed + LEAK, rough), slopes->noise * slopes->noise * rough };

        own[OCTAVES].found += (at.found - at.noise) * trust;
        own[OCTAVES].usual += at.usual * trust;
        if (octave < 0 || octave >= OCTAVES)
          continue;
        own[octave].found += at.found;
        own[octave].usual += at.usual;
        own[octave].noise += at.noise;
      }
}

AcuityExcess
acuity_slopes_excess (const AcuitySlopes *slopes, float fine_share, AcuityLane *lane,
                      const AcuitySpot *kernel)
{
  const guint mark = acuity_lane_mark (lane);
  const int width = slopes->slopes.width;
  const int height = slopes->slopes.height;
  const AcuityWaves picture = acuity_waves_new (lane, width, height);
  const AcuityWaves gains = acuity_waves_new (lane, width, height);
  Sums sums[DIRECTIONS][OCTAVES + 1] = { 0 };
  float finest[2] = { INFINITY, INFINITY };
  double weakest = INFINITY;
  double strongest = 1e-20;
  AcuityExcess excess = { 0 };

  if (!acuity_lane_ok (lane))
    return excess;
  for (gsize i = 0; i < (gsize)width * height; i++)
    picture.values[i] = slopes->is_known[i] ? slopes->slopes.values[i] : 0;
  acuity_waves_transform (lane, &picture);
  acuity_spot_transform (kernel, lane, &gains);
  add_up (slopes, &picture, &gains, sums);
  for (int d = 0; d < DIRECTIONS; d++)
    {
      Sums *own = sums[d];
      const double contrast = MAX (own[OCTAVES].found, 0) / (own[OCTAVES].usual + 1e-20);

      weakest = MIN (weakest, contrast);
      strongest = MAX (strongest, contrast);
      own->noise *= fine_share;
      for (int i = 0; i < OCTAVES; i++)
        excess.most = MAX (
            excess.most, (float)(own[i].found / (contrast * own[i].usual + own[i].noise + 1e-20)));
      finest[d % 2] = MIN (finest[d % 2], (float)((own->found - 1.7 * own->noise)
                                                  / (contrast * own->usual + own->noise / 4)));
    }
  excess.evenness = (float)(weakest / strongest);
  /* Text and tiles have detail in only two directions. */
  excess.finest = MAX (MIN (finest[0], finest[1]), MAX (finest[0], finest[1]) / 2);
  acuity_lane_rewind (lane, mark);
  return excess;
}
