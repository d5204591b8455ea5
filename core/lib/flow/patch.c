#include "core/lib/flow/patch.h"

#include "core/four.h"

#define SIDE ACUITY_FLOW_PATCH
#define FEWEST_PIXELS (SIDE * SIDE / 4.0F)
/* The pictures have the same tones, but for vignetting and a camera's local tone mapping. */
#define MOST_GAIN 1.25F

typedef struct
{
  const float *fixed, *moving;
  ptrdiff_t pitch;
} Squares;

/* Lucas and Kanade, 1981. The means are taken from the gradients too: a ramp that moves only
 * changes its level. */
static AcuitySlope
find_slope (Squares squares, const AcuityLikeness *likeness, float gain)
{
  const ptrdiff_t pitch = squares.pitch;
  const float bias = likeness->level - gain * (likeness->level + likeness->excess);
  AcuityFour sums[13] = { { 0 } };
  float totals[13];
  float count;
  AcuityOffset mean;

  for (ptrdiff_t y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x += 4)
      {
        const float *a = squares.fixed + y * pitch + x;
        const float *b = squares.moving + y * ACUITY_PLANE_MARGIN + x;
        AcuityFour ax = acuity_four_at (a + 1) - acuity_four_at (a - 1);
        AcuityFour ay = acuity_four_at (a + pitch) - acuity_four_at (a - pitch);
        AcuityFour bx = gain * (acuity_four_at (b + 1) - acuity_four_at (b - 1));
        AcuityFour by = gain
                        * (acuity_four_at (b + ACUITY_PLANE_MARGIN)
                           - acuity_four_at (b - ACUITY_PLANE_MARGIN));
        AcuityFour miss = acuity_four_at (a) - gain * acuity_four_at (b) - bias;
        const AcuityFour probe = (ax + bx) + (ay + by) + miss;

        ax = acuity_four_where (probe, ax);
        ay = acuity_four_where (probe, ay);
        bx = acuity_four_where (probe, bx);
        by = acuity_four_where (probe, by);
        miss = acuity_four_where (probe, miss);
        sums[0] += acuity_four_where (probe, (AcuityFour){ 1, 1, 1, 1 });
        sums[1] += ax + bx;
        sums[2] += ay + by;
        sums[3] += ax * bx;
        sums[4] += ax * by + ay * bx;
        sums[5] += ay * by;
        sums[6] += (ax + bx) * miss;
        sums[7] += (ay + by) * miss;
        sums[8] += ax * ax + ay * ay;
        sums[9] += bx * bx + by * by;
        sums[10] += miss;
        sums[11] += (ax * ax + ay * ay) * ((AcuityFour){ 0, 1, 2, 3 } + (x - (SIDE - 1) / 2.0F));
        sums[12] += (ax * ax + ay * ay) * (y - (SIDE - 1) / 2.0F);
      }
  for (int i = 0; i < 13; i++)
    totals[i] = acuity_four_total (sums[i]);
  count = MAX (totals[0], 1);
  mean = (AcuityOffset){ totals[1] / (4 * count), totals[2] / (4 * count) };
  return (AcuitySlope){
    totals[3] / 4 - count * mean.x * mean.x,
    totals[4] / 8 - count * mean.x * mean.y,
    totals[5] / 4 - count * mean.y * mean.y,
    { totals[6] / 4 - mean.x * totals[10], totals[7] / 4 - mean.y * totals[10] },
    { totals[8] / (4 * count), totals[9] / (4 * count * gain * gain) },
    .centroid = { totals[11] / (totals[8] + 1e-20F), totals[12] / (totals[8] + 1e-20F) },
  };
}

AcuityLikeness
acuity_patch_compare (const AcuityPlane pictures[2], int x, int y, AcuityOffset by,
                      AcuitySlope *slope)
{
  float cutting[SIDE + 2][ACUITY_PLANE_MARGIN];
  const Squares squares
      = { acuity_plane_row (&pictures[0], y) + x, (const float *)cutting + ACUITY_PLANE_MARGIN + 1,
          acuity_plane_pitch (&pictures[0]) };
  const float middle = squares.fixed[SIDE / 2 * (squares.pitch + 1)];
  /* The sums are taken about a value in their midst, which keeps their digits. */
  const float origin = isnan (middle) ? 0 : middle;
  AcuityFour sums[6] = { { 0 } };
  float count, mean_a, mean_b, aa, bb, ab, gain;
  AcuityLikeness likeness;

  acuity_plane_cut (&pictures[1], x - 1, y - 1, by, SIDE + 2, cutting);
  for (ptrdiff_t j = 0; j < SIDE; j++)
    for (int i = 0; i < SIDE; i += 4)
      {
        AcuityFour a = acuity_four_at (squares.fixed + j * squares.pitch + i) - origin;
        AcuityFour b = acuity_four_at (squares.moving + j * ACUITY_PLANE_MARGIN + i) - origin;
        const AcuityFour probe = a + b;

        a = acuity_four_where (probe, a);
        b = acuity_four_where (probe, b);
        sums[0] += acuity_four_where (probe, (AcuityFour){ 1, 1, 1, 1 });
        sums[1] += a;
        sums[2] += b;
        sums[3] += a * a;
        sums[4] += b * b;
        sums[5] += a * b;
      }
  count = acuity_four_total (sums[0]);
  if (count < FEWEST_PIXELS)
    return (AcuityLikeness){ INFINITY, 0, origin, 0 };

  mean_a = acuity_four_total (sums[1]) / count;
  mean_b = acuity_four_total (sums[2]) / count;
  aa = acuity_four_total (sums[3]) / count - mean_a * mean_a;
  bb = acuity_four_total (sums[4]) / count - mean_b * mean_b;
  ab = acuity_four_total (sums[5]) / count - mean_a * mean_b;
  gain = aa > 0 && bb > 0 ? sqrtf (aa / bb) : 1;
  gain = CLAMP (gain, 1 / MOST_GAIN, MOST_GAIN);
  likeness = (AcuityLikeness){ MAX (aa / gain + bb * gain - 2 * ab, 0), ab, origin + mean_a,
                               mean_b - mean_a };
  if (slope)
    {
      *slope = find_slope (squares, &likeness, gain);
      slope->sharpness = (slope->details[0] * bb + 1e-20F) / (slope->details[1] * aa + 1e-20F);
    }
  return likeness;
}
