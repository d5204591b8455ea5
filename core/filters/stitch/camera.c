#include "core/filters/stitch/camera.h"

#define FARTHEST_SQUARE 2.5
#define LEAST_SLOPE 0.25

AcuityMatrix
acuity_rotation_about (int axis, double angle)
{
  const int next = (axis + 1) % 3;
  const int last = (axis + 2) % 3;
  AcuityMatrix rotation = acuity_matrix_shift (0, 0);

  rotation.m[next][next] = rotation.m[last][last] = cos (angle);
  rotation.m[last][next] = sin (angle);
  rotation.m[next][last] = -sin (angle);
  return rotation;
}

AcuityMatrix
acuity_rotation_facing (AcuityRay ray)
{
  return acuity_matrix_multiply (acuity_rotation_about (0, atan2 (ray.y, hypot (ray.x, ray.z))),
                                 acuity_rotation_about (1, -atan2 (ray.x, ray.z)));
}

/* Of the distance with distortion, by the distance without. */
static double
slope (const AcuityCamera *camera, double square)
{
  return 1 + square * (3 * camera->distortion[0] + 5 * square * camera->distortion[1]);
}

/* The polynomial must not turn back, or what lies beside the frame would be found in it. */
AcuityCamera
acuity_camera_new (AcuityRect rect, AcuityMatrix forth, const double distortion[2])
{
  AcuityCamera camera = { forth,
                          acuity_matrix_invert (forth),
                          { rect.width / 2.0, rect.height / 2.0 },
                          hypot (rect.width, rect.height) / 2,
                          { distortion[0], distortion[1] } };

  while (camera.limit < FARTHEST_SQUARE && slope (&camera, camera.limit + 0.1) > LEAST_SLOPE)
    camera.limit += 0.1;
  return camera;
}

AcuityRay
acuity_camera_ideal (const AcuityCamera *camera, AcuityPoint pixel)
{
  const double square
      = acuity_squared_distance (pixel, camera->centre) / (camera->radius * camera->radius);
  double factor = 1;
  double step = 1;

  for (int round = 0; round < 12 && fabs (step) > 1e-7; round++)
    {
      const double own = square * factor * factor;
      const double swelling = acuity_camera_swelling (camera, own);

      step = (factor * swelling - 1) / (own < camera->limit ? slope (camera, own) : swelling);
      factor -= step;
    }
  return (AcuityRay){ (pixel.x - camera->centre.x) * factor, (pixel.y - camera->centre.y) * factor,
                      1 };
}

double
acuity_camera_density (const AcuityCamera *camera, gboolean is_flat)
{
  const AcuityRay ahead = acuity_matrix_column (&camera->forth, 2);
  const AcuityMatrix onto
      = is_flat ? camera->forth
                : acuity_matrix_multiply (acuity_rotation_facing (ahead), camera->forth);

  return 1 / sqrt (fabs (acuity_matrix_area_scale (&onto, (AcuityPoint){ 0, 0 })));
}

AcuityRay
acuity_camera_outline (const AcuityCamera *camera, int index)
{
  const int each = ACUITY_OUTLINE_POINTS / 4;
  const int side = index / each;
  const double way = 2.0 * (index % each) / each;
  const double across[] = { way, 2, 2 - way, 0 };

  return acuity_camera_ray (camera, (AcuityPoint){ camera->centre.x * across[side],
                                                   camera->centre.y * across[(side + 3) % 4] });
}
