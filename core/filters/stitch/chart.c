#include "core/filters/stitch/chart.h"

#include "core/error.h"
#include "core/median.h"

#define LONGEST_SIDE 524288 /* GIMP's limit. */
#define DEGREE (G_PI / 180)
/* How far from its centre each projection is chosen unasked. */
#define PLANE_REACH (45 * DEGREE)
#define CYLINDER_REACH (55 * DEGREE)
/* A frame that comes this near to a pole may lie anywhere around it. */
#define POLAR (87 * DEGREE)
/* A border of less than this many pixels is left off. */
#define SLACK 0.3

typedef struct
{
  AcuityPoint low, high;
} Box;

static const Box no_box = { { INFINITY, INFINITY }, { -INFINITY, -INFINITY } };
static const Box endless = { { -INFINITY, -INFINITY }, { INFINITY, INFINITY } };

static Box
unite (Box a, Box b)
{
  return (Box){ { fmin (a.low.x, b.low.x), fmin (a.low.y, b.low.y) },
                { fmax (a.high.x, b.high.x), fmax (a.high.y, b.high.y) } };
}

static Box
plane_box (const AcuityChart *chart, const AcuityCamera *camera)
{
  const AcuityMatrix from_scene = acuity_matrix_invert (chart->to_scene);
  Box box = no_box;

  for (int i = 0; i < ACUITY_OUTLINE_POINTS; i++)
    {
      const AcuityRay ray = acuity_ray_apply (&from_scene, acuity_camera_outline (camera, i));
      const AcuityPoint at = { ray.x / ray.z, ray.y / ray.z };

      box = unite (box, ray.z > 0 ? (Box){ at, at } : endless);
    }
  return box;
}

/* In longitude and latitude. The first goes on past half a turn. */
static Box
angle_box (const AcuityChart *chart, const AcuityCamera *camera)
{
  const AcuityMatrix from_scene = acuity_matrix_invert (chart->to_scene);
  const AcuityRay ahead = acuity_ray_apply (&from_scene, acuity_matrix_column (&camera->forth, 2));
  const double middle = atan2 (ahead.x, ahead.z);
  Box box = no_box;

  for (int i = 0; i < ACUITY_OUTLINE_POINTS; i++)
    {
      const AcuityRay ray = acuity_ray_apply (&from_scene, acuity_camera_outline (camera, i));
      const AcuityPoint at = { middle + remainder (atan2 (ray.x, ray.z) - middle, 2 * G_PI),
                               atan2 (ray.y, hypot (ray.x, ray.z)) };

      box = unite (box, (Box){ at, at });
    }
  for (int sign = -1; sign <= 1; sign += 2)
    {
      const AcuityRay pole = acuity_ray_apply (&chart->to_scene, (AcuityRay){ 0, sign, 0 });
      const AcuityPoint at = { 0, sign * G_PI / 2 };

      if (acuity_camera_inset (camera, acuity_camera_project (camera, pole)) > 0)
        box = unite (box, (Box){ at, at });
    }
  if (box.low.y < -POLAR || box.high.y > POLAR)
    box = (Box){ { -G_PI, fmax (box.low.y - DEGREE, -G_PI / 2) },
                 { G_PI, fmin (box.high.y + DEGREE, G_PI / 2) } };
  return box;
}

/* From the centre, at a scale of 1. */
static Box
box_of (const AcuityChart *chart, const AcuityCamera *camera)
{
  Box box = chart->projection == ACUITY_PROJECTION_PLANE ? plane_box (chart, camera)
                                                         : angle_box (chart, camera);

  if (chart->projection != ACUITY_PROJECTION_CYLINDER)
    return box;
  if (box.low.y < -POLAR || box.high.y > POLAR)
    return endless;
  box.low.y = tan (box.low.y);
  box.high.y = tan (box.high.y);
  return box;
}

static Box
box_of_all (const AcuityChart *chart, const AcuityStitchScene *scene)
{
  Box box = no_box;

  for (const AcuityShot *shot = scene->shots; shot < scene->shots + scene->count; shot++)
    if (acuity_shot_is_stitched (shot))
      box = unite (box, box_of (chart, &shot->camera));
  return box;
}

static AcuityProjection
choose_projection (AcuityChart chart, const AcuityStitchScene *scene)
{
  Box box;
  double latitude;

  chart.projection = ACUITY_PROJECTION_SPHERE;
  box = box_of_all (&chart, scene);
  latitude = fmax (-box.low.y, box.high.y);
  if (fmax (latitude, fmax (-box.low.x, box.high.x)) < PLANE_REACH)
    return ACUITY_PROJECTION_PLANE;
  return latitude < CYLINDER_REACH ? ACUITY_PROJECTION_CYLINDER : ACUITY_PROJECTION_SPHERE;
}

static double
choose_scale (const AcuityStitchScene *scene)
{
  g_autofree double *densities = g_new (double, scene->count);
  int count = 0;

  for (const AcuityShot *shot = scene->shots; shot < scene->shots + scene->count; shot++)
    if (acuity_shot_is_stitched (shot))
      densities[count++] = acuity_camera_density (&shot->camera, scene->is_flat);
  return acuity_median (densities, count);
}

static AcuityMatrix
turn_of (AcuityOutlook outlook, gboolean is_flat)
{
  const AcuityMatrix roll = acuity_rotation_about (2, -outlook.roll * DEGREE);

  return is_flat ? roll
                 : acuity_matrix_multiply (
                       acuity_rotation_about (1, outlook.yaw * DEGREE),
                       acuity_matrix_multiply (acuity_rotation_about (0, outlook.pitch * DEGREE),
                                               roll));
}

/* A full turn is a whole number of the cells that seams and gains are kept in. */
static void
close_circle (AcuityChart *chart, Box *box)
{
  const double width = 2 * G_PI * chart->scale;
  const double grain = width < 16384 ? 32 : 128;

  chart->closes = TRUE;
  chart->scale = fmax (rint (width / grain), 1) * grain / (2 * G_PI);
  box->low.x = -G_PI;
  box->high.x = G_PI;
}

gboolean
acuity_chart_init (AcuityChart *chart, const AcuityStitchScene *scene, AcuityOutlook outlook,
                   double size, GError **error)
{
  Box box;
  double width;
  double height;

  *chart = (AcuityChart){ scene->is_flat ? ACUITY_PROJECTION_PLANE : outlook.projection,
                          turn_of (outlook, scene->is_flat), size * choose_scale (scene) };
  if (chart->projection == ACUITY_PROJECTION_AUTO)
    chart->projection = choose_projection (*chart, scene);
  box = box_of_all (chart, scene);
  if (!isfinite (box.low.y))
    return acuity_refuse (
        error,
        chart->projection == ACUITY_PROJECTION_PLANE
            ? _ ("The panorama is too wide for a plane. Choose a cylinder or a sphere.")
            : _ ("The panorama reaches too far up or down for a cylinder. Choose a sphere."));
  if (chart->projection != ACUITY_PROJECTION_PLANE && (box.low.x <= -G_PI || box.high.x >= G_PI))
    close_circle (chart, &box);

  width = fmax (ceil ((box.high.x - box.low.x) * chart->scale - SLACK), 1);
  height = fmax (ceil ((box.high.y - box.low.y) * chart->scale - SLACK), 1);
  if (!(fmax (width, height) <= LONGEST_SIDE
        && width * height <= ACUITY_STITCH_MAX_MEGAPIXELS * 1e6))
    return acuity_refuse (error,
                          _ ("The panorama would have %.0f × %.0f pixels, and the limits are %d "
                             "megapixels and %d on a side. A sphere is the smallest projection."),
                          width, height, ACUITY_STITCH_MAX_MEGAPIXELS, LONGEST_SIDE);
  chart->width = (int)width;
  chart->height = (int)height;
  chart->centre = (AcuityPoint){ -box.low.x * chart->scale, -box.low.y * chart->scale };
  return TRUE;
}

AcuityRect
acuity_chart_bounds (const AcuityChart *chart, const AcuityCamera *camera)
{
  const Box box = box_of (chart, camera);
  const int left = (int)floor (chart->centre.x + box.low.x * chart->scale);
  const int top = (int)floor (chart->centre.y + box.low.y * chart->scale);

  return (AcuityRect){ left, top, (int)ceil (chart->centre.x + box.high.x * chart->scale) - left,
                       (int)ceil (chart->centre.y + box.high.y * chart->scale) - top };
}

/* A ray is (across.x × down.y, down.x, across.y × down.y). */
static AcuityPoint
part_of_ray (const AcuityChart *chart, double pixels, gboolean is_angle)
{
  const double own = pixels / chart->scale;

  return is_angle ? (AcuityPoint){ sin (own), cos (own) } : (AcuityPoint){ own, 1 };
}

static AcuityPoint
across_at (const AcuityChart *chart, double x)
{
  return part_of_ray (chart, x - chart->centre.x, chart->projection != ACUITY_PROJECTION_PLANE);
}

static AcuityPoint
down_at (const AcuityChart *chart, double y)
{
  return part_of_ray (chart, y - chart->centre.y, chart->projection == ACUITY_PROJECTION_SPHERE);
}

static AcuityRay
ray_of (AcuityPoint across, AcuityPoint down)
{
  return (AcuityRay){ across.x * down.y, down.x, across.y * down.y };
}

AcuityRay
acuity_chart_ray (const AcuityChart *chart, AcuityPoint at)
{
  return acuity_ray_apply (&chart->to_scene,
                           ray_of (across_at (chart, at.x), down_at (chart, at.y)));
}

void
acuity_chart_trace (const AcuityChart *chart, const AcuityCamera *camera, AcuityRect nodes,
                    int side, AcuityOffset *places)
{
  g_autofree AcuityPoint *columns = g_new (AcuityPoint, nodes.width);
  AcuityCamera turned = *camera;

  turned.back = acuity_matrix_multiply (camera->back, chart->to_scene);
  for (int x = 0; x < nodes.width; x++)
    columns[x] = across_at (chart, (double)(nodes.x + x) * side);
  for (int y = 0; y < nodes.height; y++)
    {
      const AcuityPoint down = down_at (chart, (double)(nodes.y + y) * side);

      for (int x = 0; x < nodes.width; x++)
        {
          const AcuityPoint at = acuity_camera_project (&turned, ray_of (columns[x], down));

          *places++ = (AcuityOffset){ (float)at.x, (float)at.y };
        }
    }
}
