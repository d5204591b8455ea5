/* Only the blur that all parts of a picture share can be undone without harm. So the kernel of the
 * whole is held against the crispest parts. */
#include "core/filters/deblur/estimate.h"

#include "core/filters/deblur/climb.h"
#include "core/filters/deblur/excess.h"
#include "core/filters/deblur/mosaic.h"

/* A kernel of a smaller radius is the softness that any photo has, or hides in the noise. */
#define SHARP_RADIUS 1.05F
#define RADIUS_FOR_NOISE 15
/* The crispness from which a whole picture is sharp, and a part of one. */
#define SHARP_WHOLE 1.8F
#define SHARP_PART 0.9F
/* A trail has no more weight in its core, and is this thin at least. */
#define MOST_CORE 0.4F
#define LEAST_THINNESS 0.45F
#define MOST_EXCESS 6.5F
#define LEAST_EVENNESS 0.09F
/* Detail as faint as noise of this level could be a camera's own, and proves no sharpness. */
#define FAINT 0.012F

typedef struct
{
  const AcuityDeblurSource *source;
  const AcuityDeblurNoise *noise;
  const AcuityJob *job;
  AcuityLane *lane;
  const AcuityScan *scan;
  float faint_level, faint_share; /* As the noise's, with the faint detail counted in. */
} Estimator;

/* From a level of noise to a grey pixel's deviation. In linear light, that grows with the slope of
 * the tone curve. */
static float
noise_in (const Estimator *self, const AcuityImage *mosaic, float level)
{
  double squares = 0;
  double count = 0;

  for (int y = 0; self->noise->is_linear && mosaic->data && y < mosaic->height; y += 4)
    for (int x = 0; x < mosaic->width; x += 4)
      if (!isnan (acuity_row (mosaic, 0, y)[x]))
        {
          squares += 5.2 * powf (CLAMP (acuity_row (mosaic, 0, y)[x], 0.003F, 1), 1.17F);
          count++;
        }
  return level * (float)sqrt ((count > 0 ? squares / count : 1) / 3);
}

/* How much more fine detail it has than a slightly soft picture, as the eye sees it. */
static float
crispness_of (const Estimator *self, const AcuityImage *mosaic)
{
  const guint mark = acuity_lane_mark (self->lane);
  const AcuityImage seen = acuity_lane_image (self->lane, mosaic->width, mosaic->height, 1);
  g_autofree AcuitySpot *soft = g_new (AcuitySpot, 1);
  AcuitySlopes slopes;
  float crispness;

  for (int y = 0; seen.data && y < seen.height; y++)
    for (int x = 0; x < seen.width; x++)
      acuity_row (&seen, 0, y)[x]
          = acuity_mosaic_encode (acuity_row (mosaic, 0, y)[x], self->noise->is_linear);
  slopes = acuity_slopes_new (self->lane, &seen, self->faint_level / sqrtf (3), 0);
  acuity_spot_init (soft, 2);
  crispness = acuity_slopes_excess (&slopes, self->faint_share, self->lane, soft).finest;
  acuity_lane_rewind (self->lane, mark);
  return crispness;
}

/* A shake's thin trails look crisp too. A kernel that is round, or mostly one point, leaves none.
 */
static gboolean
is_trail (const AcuitySpot *kernel)
{
  const float radius = acuity_spot_radius (kernel);

  return acuity_spot_core (kernel) < MOST_CORE
         && acuity_spot_overlap (kernel, kernel) * radius * radius > LEAST_THINNESS;
}

static AcuityExcess
excess_in (const Estimator *self, const AcuityImage *mosaic, const AcuitySpot *kernel, float level)
{
  const AcuitySlopes slopes
      = acuity_slopes_new (self->lane, mosaic, noise_in (self, mosaic, level), 0);

  return acuity_slopes_excess (&slopes, self->faint_share, self->lane, kernel);
}

static void
find (const Estimator *self, int side, AcuitySpot *kernel)
{
  AcuityLane *lane = self->lane;
  const AcuityImage whole
      = acuity_mosaic_read (lane, self->scan, ACUITY_MOSAIC_DETAIL, self->source, self->job);
  AcuityImage crisp;

  if (crispness_of (self, &whole) > SHARP_WHOLE)
    return;
  acuity_climb (lane, &whole, side, noise_in (self, &whole, self->noise->level), kernel);
  if (acuity_spot_radius (kernel) <= SHARP_RADIUS)
    return;
  crisp = acuity_mosaic_read (lane, self->scan, ACUITY_MOSAIC_CRISP, self->source, self->job);
  if (!is_trail (kernel) && crispness_of (self, &crisp) > SHARP_PART)
    acuity_spot_init (kernel, 1);
  else if (excess_in (self, &crisp, kernel, self->faint_level).most > MOST_EXCESS)
    acuity_climb (lane, &crisp, MIN (side, ACUITY_CRISP_SIDE),
                  noise_in (self, &crisp, self->noise->level), kernel);
  /* Stripes and bricks look as if they were shaken along their length, and no round can tell. */
  if (is_trail (kernel)
      && excess_in (self, &whole, kernel, self->noise->level).evenness < LEAST_EVENNESS)
    acuity_spot_init (kernel, 1);
}

AcuityKernel *
acuity_deblur_estimate (const AcuityDeblurSource *source, const AcuityDeblurNoise *noise,
                        const AcuityJob *job, GError **error)
{
  g_auto (AcuityScan) scan = { NULL };
  g_autofree AcuitySpot *kernel = g_new0 (AcuitySpot, 1);
  g_autoptr (AcuityLane) lane = NULL;
  const float faint = hypotf (noise->level, FAINT);
  int side;

  if (!acuity_scan_init (&scan, source, noise->level / sqrtf (3), noise->is_linear, job, error))
    return NULL;
  lane = acuity_lane_acquire (acuity_cpu_backend ());
  lane->threads = job->threads;
  lane->cancellable = job->cancellable;
  side = MIN (scan.bounds.width, scan.bounds.height);
  if (side >= ACUITY_CLIMB_FEWEST_PIXELS)
    find (&(Estimator){ source, noise, job, lane, &scan, faint,
                        (noise->fine_share * noise->level * noise->level + FAINT * FAINT)
                            / (faint * faint) },
          side, kernel);
  if (acuity_spot_radius (kernel) <= SHARP_RADIUS + RADIUS_FOR_NOISE * noise->level)
    acuity_spot_init (kernel, 1);
  return acuity_lane_check (lane, error) ? acuity_spot_to_kernel (kernel, error) : NULL;
}
