/* Between a frame's pixels and the rays of the scene. A ray has x to the right, y down and z ahead.
 * A flat scene is the plane z = 1, measured in pixels. */
#pragma once

#include "core/filters/align/matrix.h"

typedef struct
{
  double x, y, z;
} AcuityRay;

static inline AcuityRay
acuity_ray_apply (const AcuityMatrix *matrix, AcuityRay ray)
{
  const double (*m)[3] = matrix->m;

  return (AcuityRay){ m[0][0] * ray.x + m[0][1] * ray.y + m[0][2] * ray.z,
                      m[1][0] * ray.x + m[1][1] * ray.y + m[1][2] * ray.z,
                      m[2][0] * ray.x + m[2][1] * ray.y + m[2][2] * ray.z };
}

static inline double
acuity_ray_dot (AcuityRay a, AcuityRay b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* `a` plus `times` times `b`. */
static inline AcuityRay
acuity_ray_add (AcuityRay a, double times, AcuityRay b)
{
  return (AcuityRay){ a.x + times * b.x, a.y + times * b.y, a.z + times * b.z };
}

static inline AcuityRay
acuity_ray_unit (AcuityRay ray)
{
  return acuity_ray_add ((AcuityRay){ 0 }, 1 / sqrt (acuity_ray_dot (ray, ray) + 1e-300), ray);
}

static inline AcuityRay
acuity_matrix_column (const AcuityMatrix *matrix, int column)
{
  return (AcuityRay){ matrix->m[0][column], matrix->m[1][column], matrix->m[2][column] };
}

/* About x, y or z, for an `axis` of 0, 1 or 2. It takes the next axis towards the one after. */
AcuityMatrix acuity_rotation_about (int axis, double angle);
/* The one that takes `ray` straight ahead: sideways first, and then up or down. */
AcuityMatrix acuity_rotation_facing (AcuityRay ray);

/* Ideal points are those of a lens without distortion, counted from the frame's centre. */
typedef struct
{
  AcuityMatrix forth, back; /* From an ideal point to its ray, and the other way. */
  AcuityPoint centre;
  double radius;        /* Half of the diagonal. */
  double distortion[2]; /* For the second and the fourth power of the distance, in radii. */
  double limit;         /* The squared distance from which the distortion stays as it is. */
} AcuityCamera;

AcuityCamera acuity_camera_new (AcuityRect rect, AcuityMatrix forth, const double distortion[2]);

static inline double
acuity_camera_swelling (const AcuityCamera *camera, double square)
{
  square = MIN (square, camera->limit);
  return 1 + square * (camera->distortion[0] + square * camera->distortion[1]);
}

/* NaN for a ray that comes from behind, or from far beside the frame. */
static inline AcuityPoint
acuity_camera_project (const AcuityCamera *camera, AcuityRay ray)
{
  const AcuityRay own = acuity_ray_apply (&camera->back, ray);
  const double scale = 1 / own.z;
  const double square
      = (own.x * own.x + own.y * own.y) * scale * scale / (camera->radius * camera->radius);
  const double factor
      = own.z > 0 && square < 100 ? scale * acuity_camera_swelling (camera, square) : NAN;

  return (AcuityPoint){ camera->centre.x + factor * own.x, camera->centre.y + factor * own.y };
}

/* As the column (x, y, 1). */
AcuityRay acuity_camera_ideal (const AcuityCamera *camera, AcuityPoint pixel);

static inline AcuityRay
acuity_camera_ray (const AcuityCamera *camera, AcuityPoint pixel)
{
  return acuity_ray_apply (&camera->forth, acuity_camera_ideal (camera, pixel));
}

/* How far a point lies inside the frame, in pixels; NaN stays. */
static inline double
acuity_camera_inset (const AcuityCamera *camera, AcuityPoint pixel)
{
  return MIN (camera->centre.x - fabs (pixel.x - camera->centre.x),
              camera->centre.y - fabs (pixel.y - camera->centre.y));
}

/* Its pixels for each radian at its centre, or for each unit of a flat scene. */
double acuity_camera_density (const AcuityCamera *camera, gboolean is_flat);

#define ACUITY_OUTLINE_POINTS 256

/* The ray of one of so many points around its edge. */
AcuityRay acuity_camera_outline (const AcuityCamera *camera, int index);
