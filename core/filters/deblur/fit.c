#include "core/filters/deblur/fit.h"

#define STEPS 40
#define RIDGE 0.05F     /* Of the drawing's energy. */
#define SPARSITY 0.01F  /* Of its largest product with the picture. */
#define FAINTEST 0.025F /* Of the largest weight. */
#define SPECK 0.12F     /* Of the largest connected part. */
#define LAG_SIGMA 5.0F  /* Of the window that smooths the drawing's power. */
#define DAMPING 0.03F

typedef struct
{
  AcuityLane *lane;
  int reach;
  AcuityWaves gains, work; /* With room for the lags between any two weights. */
} Fit;

/* Both parts of the products up to a lag, in `gains`, and nothing in `work`. */
static Fit
fit_new (AcuityLane *lane, const AcuityWaves *products, int reach, int lag)
{
  const int side = acuity_round_up (2 * lag + 1, 32);
  const AcuityWaves both = acuity_waves_new (lane, side, 2 * side);
  Fit self = { lane, reach, { both.values, side, side }, { NULL, side, side } };

  if (!acuity_lane_ok (lane))
    return self;
  self.work.values = both.values + (gsize)side * side;
  memset (both.values, 0, sizeof *both.values * side * 2 * side);
  for (int y = -lag; y <= lag; y++)
    for (int x = -lag; x <= lag; x++)
      *acuity_waves_at (&self.gains, x, y) = *acuity_waves_at (products, x, y);
  return self;
}

static gsize
count_of (const Fit *self)
{
  return (gsize)self->work.width * self->work.height;
}

/* `work` gets the weights, filtered by the real gains. */
static void
spread (const Fit *self, const AcuitySpot *weights)
{
  memset (self->work.values, 0, count_of (self) * sizeof *self->work.values);
  for (int y = -self->reach; y <= self->reach; y++)
    for (int x = -self->reach; x <= self->reach; x++)
      *acuity_waves_at (&self->work, x, y) = ACUITY_SPOT_AT (weights, x, y);
  acuity_waves_transform (self->lane, &self->work);
  for (gsize i = 0; i < count_of (self); i++)
    self->work.values[i] *= crealf (self->gains.values[i]);
  acuity_waves_restore (self->lane, &self->work);
}

/* Projected gradients with momentum (Beck and Teboulle, 2009). Returns the largest weight. */
static float
descend (const Fit *self, const AcuitySpot *wanted, float ridge, AcuitySpot *kernel)
{
  g_autofree AcuitySpot *ahead = g_memdup2 (kernel, sizeof *kernel);
  float stiffest = 0;
  float peak = 0;

  for (gsize i = 0; i < count_of (self); i++)
    stiffest = MAX (stiffest, crealf (self->gains.values[i]));
  for (int step = 0; step < STEPS && acuity_lane_ok (self->lane); step++)
    {
      spread (self, ahead);
      peak = 0;
      for (int y = -self->reach; y <= self->reach; y++)
        for (int x = -self->reach; x <= self->reach; x++)
          {
            float *own = &ACUITY_SPOT_AT (ahead, x, y);
            const float pull = ACUITY_SPOT_AT (wanted, x, y) - ridge * *own
                               - crealf (*acuity_waves_at (&self->work, x, y));
            const float now = MAX (*own + pull / (stiffest + ridge + 1e-9F), 0);

            *own = now + (now - ACUITY_SPOT_AT (kernel, x, y)) * (float)step / (float)(step + 3);
            ACUITY_SPOT_AT (kernel, x, y) = now;
            peak = MAX (peak, now);
          }
    }
  return peak;
}

void
acuity_fit_kernel (AcuityLane *lane, const AcuityWaves *products, int reach, AcuitySpot *kernel)
{
  const guint mark = acuity_lane_mark (lane);
  const Fit self = fit_new (lane, products, reach, 2 * reach);
  g_autofree AcuitySpot *wanted = g_new0 (AcuitySpot, 2);
  AcuitySpot *fitted = wanted + 1;
  float most = 0;

  if (!acuity_lane_ok (lane))
    return;
  for (gsize i = 0; i < count_of (&self); i++)
    self.gains.values[i] = crealf (self.gains.values[i]);
  acuity_waves_transform (lane, &self.gains);
  spread (&self, kernel);
  for (int y = -reach; y <= reach; y++)
    for (int x = -reach; x <= reach; x++)
      {
        ACUITY_SPOT_AT (wanted, x, y) = cimagf (*acuity_waves_at (products, x, y))
                                        + crealf (*acuity_waves_at (&self.work, x, y));
        ACUITY_SPOT_AT (fitted, x, y) = ACUITY_SPOT_AT (kernel, x, y);
        most = MAX (most, ACUITY_SPOT_AT (wanted, x, y));
      }
  for (int y = -reach; y <= reach; y++)
    for (int x = -reach; x <= reach; x++)
      ACUITY_SPOT_AT (wanted, x, y) -= SPARSITY * most;
  most = descend (&self, wanted, RIDGE * crealf (products->values[0]), fitted);
  for (int y = -reach; y <= reach; y++)
    for (int x = -reach; x <= reach; x++)
      ACUITY_SPOT_AT (fitted, x, y)
          = ACUITY_SPOT_AT (fitted, x, y) > FAINTEST * most ? ACUITY_SPOT_AT (fitted, x, y) : 0;
  *kernel = *fitted;
  acuity_spot_drop_specks (kernel, SPECK);
  acuity_lane_rewind (lane, mark);
}

/* A step reaches little further than the smoothing does, so the lags past that are left out. */
void
acuity_fit_step (AcuityLane *lane, const AcuityWaves *products, int reach, double area,
                 AcuitySpot *step)
{
  const guint mark = acuity_lane_mark (lane);
  const int lag = MIN (reach + 32, MIN (products->width, products->height) / 2 - 1);
  const Fit self = fit_new (lane, products, reach, MAX (lag, reach));

  if (!acuity_lane_ok (lane))
    return;
  for (int y = -lag; y <= lag; y++)
    for (int x = -lag; x <= lag; x++)
      {
        float complex *both = acuity_waves_at (&self.gains, x, y);
        const float far = (float)(x * x + y * y) / (2 * LAG_SIGMA * LAG_SIGMA);

        *acuity_waves_at (&self.work, x, y) = cimagf (*both);
        *both = far < 20 ? crealf (*both) * expf (-far) : 0;
      }
  acuity_waves_transform (lane, &self.gains);
  acuity_waves_transform (lane, &self.work);
  for (gsize i = 0; i < count_of (&self); i++)
    self.work.values[i] /= MAX (crealf (self.gains.values[i]), 0) + DAMPING * (float)area;
  acuity_waves_restore (lane, &self.work);
  for (int y = -reach; y <= reach; y++)
    for (int x = -reach; x <= reach; x++)
      ACUITY_SPOT_AT (step, x, y) = crealf (*acuity_waves_at (&self.work, x, y));
  acuity_lane_rewind (lane, mark);
}
