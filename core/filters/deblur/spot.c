#include "core/filters/deblur/spot.h"

#define SIDE ACUITY_SPOT_SIDE
#define HALF (SIDE / 2)
#define FAINTEST 5e-4F /* Of the largest weight. */

static double
keys (double distance)
{
  const double far = fabs (distance);

  return far < 1 ? 1 + far * far * (1.5 * far - 2.5) : -0.5 * (far - 1) * (far - 2) * (far - 2);
}

float
acuity_spot_sample (const AcuityImage *image, double x, double y)
{
  const AcuityRect taps
      = acuity_rect_intersect ((AcuityRect){ (int)floor (x) - 1, (int)floor (y) - 1, 4, 4 },
                               (AcuityRect){ 0, 0, image->width, image->height });
  double sum = 0;

  for (int j = taps.y; j < taps.y + taps.height; j++)
    for (int i = taps.x; i < taps.x + taps.width; i++)
      if (acuity_row (image, 0, j)[i] != 0)
        sum += acuity_row (image, 0, j)[i] * keys (i - x) * keys (j - y);
  return (float)sum;
}

void
acuity_spot_init (AcuitySpot *spot, double scale)
{
  memset (spot, 0, sizeof *spot);
  ACUITY_SPOT_AT (spot, 0, 0) = 1;
  if (scale > 1)
    acuity_spot_resample (spot, scale);
}

void
acuity_spot_normalize (AcuitySpot *spot)
{
  double sum = 0;

  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      sum += spot->weights[y][x] = spot->weights[y][x] > 0 ? spot->weights[y][x] : 0;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      spot->weights[y][x]
          = isnormal (sum) ? (float)(spot->weights[y][x] / sum) : x == HALF && y == HALF;
}

/* Gives all weights that are connected with the first its number, and returns their sum. */
static float
flood (const AcuitySpot *spot, int first, int *parts, int *queue)
{
  int count = 1;
  float sum = 0;

  parts[queue[0] = first] = first + 1;
  for (int i = 0; i < count; i++)
    {
      const AcuityRect around
          = acuity_rect_intersect ((AcuityRect){ queue[i] % SIDE - 1, queue[i] / SIDE - 1, 3, 3 },
                                   (AcuityRect){ 0, 0, SIDE, SIDE });

      sum += spot->weights[queue[i] / SIDE][queue[i] % SIDE];
      for (int y = around.y; y < around.y + around.height; y++)
        for (int x = around.x; x < around.x + around.width; x++)
          if (spot->weights[y][x] > 0 && !parts[y * SIDE + x])
            parts[queue[count++] = y * SIDE + x] = first + 1;
    }
  return sum;
}

void
acuity_spot_drop_specks (AcuitySpot *spot, float share)
{
  const int count = SIDE * SIDE;
  g_autofree int *parts = g_new0 (int, 2L * count);
  g_autofree float *sums = g_new0 (float, count + 1);
  float most = 0;

  for (int i = 0; i < count; i++)
    if (spot->weights[i / SIDE][i % SIDE] > 0 && !parts[i])
      {
        sums[i + 1] = flood (spot, i, parts, parts + count);
        most = MAX (most, sums[i + 1]);
      }
  for (int i = 0; i < count; i++)
    if (sums[parts[i]] < share * most)
      spot->weights[i / SIDE][i % SIDE] = 0;
  acuity_spot_normalize (spot);
}

void
acuity_spot_turn (AcuitySpot *spot)
{
  for (int y = 0; y < HALF; y++)
    for (int x = y > 0 ? 1 - HALF : 0; x < HALF; x++)
      {
        const float weight = ACUITY_SPOT_AT (spot, x, y);

        ACUITY_SPOT_AT (spot, x, y) = ACUITY_SPOT_AT (spot, -x, -y);
        ACUITY_SPOT_AT (spot, -x, -y) = weight;
      }
}

void
acuity_spot_centre (const AcuitySpot *spot, double centre[2])
{
  centre[0] = centre[1] = 0;
  for (int y = -HALF; y < HALF; y++)
    for (int x = -HALF; x < HALF; x++)
      {
        centre[0] += (double)ACUITY_SPOT_AT (spot, x, y) * x;
        centre[1] += (double)ACUITY_SPOT_AT (spot, x, y) * y;
      }
}

void
acuity_spot_resample (AcuitySpot *spot, double scale)
{
  g_autofree AcuitySpot *old = g_memdup2 (spot, sizeof *spot);
  const AcuityImage image = { (float *)old, SIDE, SIDE, 1, SIDE };
  double centre[2];

  acuity_spot_centre (spot, centre);
  for (int y = -HALF; y < HALF; y++)
    for (int x = -HALF; x < HALF; x++)
      ACUITY_SPOT_AT (spot, x, y)
          = acuity_spot_sample (&image, (double)SIDE / 2 + centre[0] + x / scale,
                                (double)SIDE / 2 + centre[1] + y / scale);
  acuity_spot_normalize (spot);
}

float
acuity_spot_radius (const AcuitySpot *spot)
{
  double sum = 0;

  for (int y = -HALF; y < HALF; y++)
    for (int x = -HALF; x < HALF; x++)
      sum += (double)ACUITY_SPOT_AT (spot, x, y) * (x * x + y * y);
  return (float)sqrt (sum);
}

float
acuity_spot_core (const AcuitySpot *spot)
{
  float most = 0;

  for (int y = 0; y < SIDE - 2; y++)
    for (int x = 0; x < SIDE - 2; x++)
      {
        float sum = 0;

        for (int i = 0; i < 9; i++)
          sum += spot->weights[y + i / 3][x + i % 3];
        most = MAX (most, sum);
      }
  return most;
}

float
acuity_spot_overlap (const AcuitySpot *one, const AcuitySpot *other)
{
  double sum = 0;

  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      sum += one->weights[y][x] * other->weights[y][x];
  return (float)sum;
}

void
acuity_spot_transform (const AcuitySpot *spot, AcuityLane *lane, const AcuityWaves *gains)
{
  memset (gains->values, 0, sizeof *gains->values * gains->width * gains->height);
  for (int y = -HALF; y < HALF; y++)
    for (int x = -HALF; x < HALF; x++)
      if (ACUITY_SPOT_AT (spot, x, y) != 0)
        *acuity_waves_at (gains, x, y) += ACUITY_SPOT_AT (spot, x, y);
  acuity_waves_transform (lane, gains);
}

AcuityKernel *
acuity_spot_to_kernel (const AcuitySpot *spot, GError **error)
{
  float peak = 0;
  int across = 0;
  int down = 0;
  AcuityKernel *kernel;

  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      peak = MAX (peak, spot->weights[y][x]);
  for (int y = 1 - HALF; y < HALF; y++)
    for (int x = 1 - HALF; x < HALF; x++)
      if (ACUITY_SPOT_AT (spot, x, y) > FAINTEST * peak)
        {
          across = MAX (across, abs (x));
          down = MAX (down, abs (y));
        }
  if (!(kernel = acuity_kernel_new (2 * across + 1, 2 * down + 1, error)))
    return NULL;
  for (int y = -down; y <= down; y++)
    for (int x = -across; x <= across; x++)
      if (ACUITY_SPOT_AT (spot, x, y) > FAINTEST * peak)
        *acuity_kernel_at (kernel, across + x, down + y) = ACUITY_SPOT_AT (spot, x, y);
  acuity_kernel_scale (kernel, 1 / acuity_kernel_sum (kernel));
  return kernel;
}
