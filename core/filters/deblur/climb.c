#include "core/filters/deblur/climb.h"

#include "core/filters/deblur/mosaic.h"
#include "core/filters/deblur/round.h"

#define LEVELS 4
#define FIRST_STRIDES 4 /* More, in the smallest copy. */
/* How like its last self a kernel is that needs no more rounds, and one that can be trusted. */
#define STILL 0.985F
#define SETTLED 0.97F
#define MOST_LAST_ROUNDS 4
#define MOST_RIM 0.01F /* Of the weight, in the last three pixels of the reach. */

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

/* Returns how like its last self the kernel is, up to 1. */
static float
settle (AcuitySlopes *slopes, AcuityLane *lane, AcuitySpot *kernel, int most_rounds)
{
  g_autofree AcuitySpot *last = g_new (AcuitySpot, 1);
  float likeness = 0;

  for (int i = 0; i < most_rounds && likeness < STILL; i++)
    {
      *last = *kernel;
      acuity_slopes_round (slopes, lane, kernel);
      likeness = acuity_spot_overlap (last, kernel)
                 / sqrtf (acuity_spot_overlap (last, last) * acuity_spot_overlap (kernel, kernel));
    }
  return likeness;
}

static int
reach_at (int level, int side)
{
  return MIN (levels[level].reach, (side >> level) / 4);
}

static float
rim_of (const AcuitySpot *kernel, int reach)
{
  float inside = 0;

  for (int y = 3 - reach; y <= reach - 3; y++)
    for (int x = 3 - reach; x <= reach - 3; x++)
      inside += ACUITY_SPOT_AT (kernel, x, y);
  return 1 - inside;
}

/* Returns whether the kernel has settled. */
static gboolean
descend (AcuityLane *lane, const AcuityImage *mosaics, int top, int side, float noise,
         AcuitySpot *kernel)
{
  float likeness = 0;

  acuity_spot_init (kernel, 1.5);
  for (int level = top; level >= 0; level--)
    {
      const guint mark = acuity_lane_mark (lane);
      AcuitySlopes slopes = acuity_slopes_new (lane, &mosaics[level], ldexpf (noise, -level),
                                               reach_at (level, side));

      for (int i = 0; i < levels[level].before + (level == top) * FIRST_STRIDES; i++)
        stride (&slopes, lane, kernel);
      orient (&slopes, lane, kernel);
      for (int i = 0; i < levels[level].after; i++)
        stride (&slopes, lane, kernel);
      likeness = settle (&slopes, lane, kernel, level > 0 ? 1 : MOST_LAST_ROUNDS);
      if (level > 0)
        acuity_spot_resample (kernel, 2);
      acuity_lane_rewind (lane, mark);
    }
  return likeness >= SETTLED;
}

/* In the smallest copy, the scene's own shapes can pass for blur. Such a kernel does not settle, or
 * outgrows its reach, and the next larger copy gets a try. */
void
acuity_climb (AcuityLane *lane, const AcuityImage *mosaic, int side, float noise,
              AcuitySpot *kernel)
{
  const int reach = reach_at (0, side);
  g_autofree AcuitySpot *other = g_new (AcuitySpot, 1);
  AcuityImage mosaics[LEVELS] = { *mosaic };
  int top = 0;

  for (; top + 1 < LEVELS && side >> (top + 1) >= ACUITY_CLIMB_FEWEST_PIXELS; top++)
    mosaics[top + 1] = acuity_mosaic_halve (lane, &mosaics[top]);
  acuity_spot_init (kernel, 1);
  if (!has_detail (&mosaics[top], ldexpf (noise, -top)))
    return;
  if (!descend (lane, mosaics, top, side, noise, kernel))
    acuity_spot_init (kernel, 1);
  else if (rim_of (kernel, reach) <= MOST_RIM)
    return;
  if (top > 0 && descend (lane, mosaics, top - 1, side, noise, other)
      && rim_of (other, reach) <= MOST_RIM)
    *kernel = *other;
}
