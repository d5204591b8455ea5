#include "core/filters/deblur/climb.h"

#include "core/filters/deblur/mosaic.h"
#include "core/filters/deblur/round.h"

#define LEVELS 4
#define FIRST_STRIDES 4 /* More, in the smallest copy. */

/* From the full size down: how far the kernel may reach, and the strides before and after it may be
 * turned. */
static const struct
{
  int reach, before, after;
} levels[LEVELS] = { { ACUITY_MOST_REACH, 1, 1 }, { 21, 3, 2 }, { 13, 4, 3 }, { 9, 1, 0 } };

/* Whether it bends along both axes by more than its noise does. */
static gboolean
has_detail (const AcuityImage *mosaic, float noise)
{
  double beyond[2] = { 0 };

  for (int y = 1; mosaic->data && y < mosaic->height - 1; y++)
    for (int x = 1; x < mosaic->width - 1; x++)
      for (int axis = 0; axis < 2; axis++)
        {
          const float *at = acuity_row (mosaic, 0, y) + x;
          const ptrdiff_t step = axis ? (ptrdiff_t)mosaic->pitch : 1;
          const float bend = at[-step] + at[step] - 2 * at[0];

          beyond[axis] += isnan (bend) ? 0 : bend * bend - 3 * 6 * noise * noise;
        }
  return beyond[0] > 0 && beyond[1] > 0;
}

/* A kernel and the same turned by half a circle pass the same power, and rounds cannot get from one
 * to the other. */
static void
orient (AcuitySlopes *slopes, AcuityLane *lane, AcuitySpot *kernel)
{
  const double clutter = acuity_slopes_clutter (slopes, lane, kernel);

  acuity_spot_turn (kernel);
  if (acuity_slopes_clutter (slopes, lane, kernel) >= clutter)
    acuity_spot_turn (kernel);
}

/* A round goes only as far as is safe for the last one. This goes twice as far. */
static void
stride (AcuitySlopes *slopes, AcuityLane *lane, AcuitySpot *kernel)
{
  g_autofree AcuitySpot *last = g_memdup2 (kernel, sizeof *kernel);

  acuity_slopes_round (slopes, lane, kernel);
  for (int y = 0; y < ACUITY_SPOT_SIDE; y++)
    for (int x = 0; x < ACUITY_SPOT_SIDE; x++)
      kernel->weights[y][x] = 2 * kernel->weights[y][x] - last->weights[y][x];
  acuity_spot_normalize (kernel);
}

void
acuity_climb (AcuityLane *lane, const AcuityImage *mosaic, int side, float noise,
              AcuitySpot *kernel)
{
  AcuityImage mosaics[LEVELS] = { *mosaic };
  int top = 0;

  for (; top + 1 < LEVELS && side >> (top + 1) >= ACUITY_CLIMB_FEWEST_PIXELS; top++)
    mosaics[top + 1] = acuity_mosaic_halve (lane, &mosaics[top]);
  acuity_spot_init (kernel, 1);
  if (!has_detail (&mosaics[top], ldexpf (noise, -top)))
    return;
  acuity_spot_init (kernel, 1.5);
  for (int level = top; level >= 0; level--)
    {
      const guint mark = acuity_lane_mark (lane);
      AcuitySlopes slopes = acuity_slopes_new (lane, &mosaics[level], ldexpf (noise, -level),
                                               MIN (levels[level].reach, (side >> level) / 4));

      for (int i = 0; i < levels[level].before + (level == top) * FIRST_STRIDES; i++)
        stride (&slopes, lane, kernel);
      orient (&slopes, lane, kernel);
      for (int i = 0; i < levels[level].after; i++)
        stride (&slopes, lane, kernel);
      acuity_slopes_round (&slopes, lane, kernel);
      if (level > 0)
        acuity_spot_resample (kernel, 2);
      acuity_lane_rewind (lane, mark);
    }
}
