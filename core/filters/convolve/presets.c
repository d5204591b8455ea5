#include "core/filters/convolve/presets.h"

#include <math.h>

typedef struct
{
  const AcuityConvolveSettings *settings;
  double cosine, sine; /* Of the angle. */
  double sigma;
} Shape;

/* The weight at (x, y) from the centre. */
typedef double (*WeightFunc) (const Shape *shape, double x, double y);

static double
radians (double degrees)
{
  return degrees * G_PI / 180.0;
}

/* Exactly 0 at right angles, so that a level motion blur is one row. */
static double
snap (double value)
{
  return fabs (value) < 1e-12 ? 0.0 : value;
}

static double
along (const Shape *shape, double x, double y)
{
  return x * shape->cosine + y * shape->sine;
}

static double
across (const Shape *shape, double x, double y)
{
  return y * shape->cosine - x * shape->sine;
}

/* The part of a pixel that an edge covers, when its centre is `depth` inside. */
static double
coverage (double depth)
{
  return CLAMP (depth + 0.5, 0.0, 1.0);
}

/* Four sigmas, rounded as SciPy does. */
static int
gaussian_reach (double sigma)
{
  return (int)(4.0 * sigma + 0.5);
}

static double
gaussian (const Shape *shape, double x, double y)
{
  return exp (-(x * x + y * y) / (2.0 * shape->sigma * shape->sigma));
}

static double
box (const Shape *shape, double x, double y)
{
  double edge = shape->settings->radius + 0.5;

  return coverage (edge - fabs (x)) * coverage (edge - fabs (y));
}

static double
disc (const Shape *shape, double x, double y)
{
  return coverage (shape->settings->radius - hypot (x, y));
}

/* A corner points in the angle's direction. */
static double
polygon (const Shape *shape, double x, double y)
{
  double half_side = G_PI / shape->settings->sides;
  double from_normal
      = remainder (atan2 (across (shape, x, y), along (shape, x, y)) - half_side, 2.0 * half_side);

  return coverage (shape->settings->radius * cos (half_side) - hypot (x, y) * cos (from_normal));
}

static double
motion (const Shape *shape, double x, double y)
{
  return coverage (shape->settings->radius + 0.5 - fabs (along (shape, x, y)))
         * coverage (0.5 - fabs (across (shape, x, y)));
}

/* Times sigma squared, so that its response does not fade with scale. */
static double
laplacian_of_gaussian (const Shape *shape, double x, double y)
{
  double variance = shape->sigma * shape->sigma;

  return ((x * x + y * y) / variance - 2.0) * gaussian (shape, x, y);
}

static double
gabor_envelope (const Shape *shape, double x, double y)
{
  return gaussian (shape, along (shape, x, y), across (shape, x, y) / shape->settings->aspect);
}

static double
gabor (const Shape *shape, double x, double y)
{
  return gabor_envelope (shape, x, y)
         * cos (2.0 * G_PI * along (shape, x, y) / shape->settings->wavelength
                + radians (shape->settings->phase));
}

/* Flipped, it is positive where brightness rises in the angle's direction. */
static double
sobel (const Shape *shape, double x, double y)
{
  return -x * (2.0 - fabs (y)) * shape->cosine - y * (2.0 - fabs (x)) * shape->sine;
}

static double
laplacian (const Shape *shape, double x, double y)
{
  static const double by_distance[] = { -4.0, 1.0, 0.0 };

  return by_distance[(int)(fabs (x) + fabs (y))];
}

static double
emboss (const Shape *shape, double x, double y)
{
  return (x == 0.0 && y == 0.0) - shape->settings->amount * along (shape, x, y);
}

static AcuityKernel *
sample (const Shape *shape, WeightFunc weight, int reach_x, int reach_y, GError **error)
{
  AcuityKernel *kernel = acuity_kernel_new (2 * reach_x + 1, 2 * reach_y + 1, error);

  for (int y = 0; kernel && y < kernel->height; y++)
    for (int x = 0; x < kernel->width; x++)
      *acuity_kernel_at (kernel, x, y)
          = weight (shape, x - reach_x, y - reach_y) + 0.0; /* No -0. */
  return kernel;
}

static AcuityKernel *
blur (const Shape *shape, WeightFunc weight, int reach_x, int reach_y, GError **error)
{
  AcuityKernel *kernel = sample (shape, weight, reach_x, reach_y, error);

  if (kernel)
    acuity_kernel_scale (kernel, 1.0 / acuity_kernel_sum (kernel));
  return kernel;
}

static void
subtract (AcuityKernel *kernel, const AcuityKernel *other, double factor)
{
  for (gsize i = 0; i < acuity_kernel_count (kernel); i++)
    kernel->values[i] -= factor * other->values[i];
}

/* A wave under an envelope of sum one, less as much of the envelope as makes its sum zero. */
static AcuityKernel *
band_pass (const Shape *shape, WeightFunc wave, WeightFunc envelope_func, double widest_sigma,
           GError **error)
{
  int reach = MAX (gaussian_reach (widest_sigma), 1);
  g_autoptr (AcuityKernel) envelope = sample (shape, envelope_func, reach, reach, error);
  AcuityKernel *kernel = envelope ? sample (shape, wave, reach, reach, error) : NULL;

  if (kernel)
    {
      double envelope_sum = acuity_kernel_sum (envelope);

      subtract (kernel, envelope, acuity_kernel_sum (kernel) / envelope_sum);
      acuity_kernel_scale (kernel, 1.0 / envelope_sum);
    }
  return kernel;
}

static AcuityKernel *
difference_of_gaussians (const Shape *shape, GError **error)
{
  Shape wider = { .sigma = shape->sigma * shape->settings->ratio };
  int reach = MAX (gaussian_reach (wider.sigma), 1);
  g_autoptr (AcuityKernel) surround = blur (&wider, gaussian, reach, reach, error);
  AcuityKernel *kernel = surround ? blur (shape, gaussian, reach, reach, error) : NULL;

  if (kernel)
    subtract (kernel, surround, 1.0);
  return kernel;
}

static AcuityKernel *
unsharp_mask (const Shape *shape, GError **error)
{
  int reach = gaussian_reach (shape->sigma);
  AcuityKernel *kernel = blur (shape, gaussian, reach, reach, error);

  if (kernel)
    {
      acuity_kernel_scale (kernel, -shape->settings->amount);
      *acuity_kernel_at (kernel, reach, reach) += 1.0 + shape->settings->amount;
    }
  return kernel;
}

/* The line ends `radius + 1` along, and is two pixels across at its faintest. */
static int
motion_reach (double radius, double direction, double other_direction)
{
  double reach = ceil ((radius + 1.0) * fabs (direction) + fabs (other_direction)) - 1.0;

  return (int)MIN (reach, ceil (radius));
}

AcuityKernel *
acuity_kernel_preset (const AcuityConvolveSettings *settings, GError **error)
{
  double angle = radians (settings->angle);
  Shape shape = { settings, snap (cos (angle)), snap (sin (angle)), settings->sigma };
  double sigma = settings->sigma;
  int reach = (int)ceil (settings->radius);

  switch (settings->shape)
    {
    case ACUITY_SHAPE_BOX:
      return blur (&shape, box, reach, reach, error);
    case ACUITY_SHAPE_DISC:
      return blur (&shape, disc, reach, reach, error);
    case ACUITY_SHAPE_POLYGON:
      return blur (&shape, polygon, reach, reach, error);
    case ACUITY_SHAPE_MOTION:
      return blur (&shape, motion, motion_reach (settings->radius, shape.cosine, shape.sine),
                   motion_reach (settings->radius, shape.sine, shape.cosine), error);
    case ACUITY_SHAPE_SHARPEN:
      return unsharp_mask (&shape, error);
    case ACUITY_SHAPE_DOG:
      return difference_of_gaussians (&shape, error);
    case ACUITY_SHAPE_LOG:
      return band_pass (&shape, laplacian_of_gaussian, gaussian, sigma, error);
    case ACUITY_SHAPE_GABOR:
      return band_pass (&shape, gabor, gabor_envelope, sigma * MAX (settings->aspect, 1.0), error);
    case ACUITY_SHAPE_SOBEL:
      return sample (&shape, sobel, 1, 1, error);
    case ACUITY_SHAPE_LAPLACIAN:
      return sample (&shape, laplacian, 1, 1, error);
    case ACUITY_SHAPE_EMBOSS:
      return sample (&shape, emboss, 1, 1, error);
    default:
      return blur (&shape, gaussian, gaussian_reach (sigma), gaussian_reach (sigma), error);
    }
}
