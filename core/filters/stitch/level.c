/* People seldom twist a camera about its axis, so the frames' horizontal edges lie in one plane
 * (Brown and Lowe, 2007). */
#include "core/filters/stitch/level.h"

#include "core/median.h"

/* Where those edges are nearly parallel, the frames are taken to look ahead, with this weight. */
#define AHEAD_WEIGHT 0.004
/* The sine of a twist that counts half. */
#define USUAL_TWIST 0.05
/* A narrow view that is steeper than this is shown as it was seen. */
#define STEEP (35 * G_PI / 180)
#define NARROW (50 * G_PI / 180)
#define SECTORS 720

/* The stitched one after `shot`, or for NULL the first; or NULL. */
static AcuityShot *
next (const AcuityStitchScene *scene, AcuityShot *shot)
{
  for (shot = shot ? shot + 1 : scene->shots; shot < scene->shots + scene->count; shot++)
    if (acuity_shot_is_stitched (shot))
      return shot;
  return NULL;
}

static void
turn_all (const AcuityStitchScene *scene, AcuityMatrix turn)
{
  for (AcuityShot *shot = next (scene, NULL); shot; shot = next (scene, shot))
    {
      shot->camera.forth = acuity_matrix_multiply (turn, shot->camera.forth);
      shot->camera.back = acuity_matrix_invert (shot->camera.forth);
    }
}

/* By the median of the frames' turns, about the turn that most of them are near to. */
static void
level_flat (const AcuityStitchScene *scene)
{
  g_autofree double *turns = g_new (double, scene->count);
  double most = -1;
  double usual = 0;
  int count = 0;

  for (AcuityShot *shot = next (scene, NULL); shot; shot = next (scene, shot))
    {
      const AcuityPoint edge
          = acuity_matrix_turn (&shot->camera.forth, (AcuityPoint){ 0, 0 }, (AcuityPoint){ 1, 0 });

      turns[count++] = atan2 (edge.y, edge.x);
    }
  for (int i = 0; i < count; i++)
    {
      int near = 0;

      for (int j = 0; j < count; j++)
        near += fabs (remainder (turns[j] - turns[i], 2 * G_PI)) < G_PI / 8;
      usual = near > most ? turns[i] : usual;
      most = fmax (most, near);
    }
  for (int i = 0; i < count; i++)
    turns[i] = remainder (turns[i] - usual, G_PI / 2);
  turn_all (scene, acuity_rotation_about (2, -usual - acuity_median (turns, count)));
}

/* The frame's x, y or z in the scene. */
static AcuityRay
axis_of (const AcuityShot *shot, int axis)
{
  const AcuityRay ahead = acuity_ray_unit (acuity_matrix_column (&shot->camera.forth, 2));
  const AcuityRay own = acuity_matrix_column (&shot->camera.forth, axis);

  return axis == 2 ? ahead
                   : acuity_ray_unit (acuity_ray_add (own, -acuity_ray_dot (own, ahead), ahead));
}

static void
add_square (AcuityMatrix *sum, double weight, AcuityRay ray)
{
  const double v[] = { ray.x, ray.y, ray.z };

  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      sum->m[i][j] += weight * v[i] * v[j];
}

/* One step towards the direction that is most nearly square to the level edges. A frame that lies
 * on its side has its other edge level. */
static AcuityRay
improve_down (const AcuityStitchScene *scene, AcuityRay down, gboolean is_first)
{
  AcuityMatrix sum = { { { 1e-9, 0, 0 }, { 0, 1e-9, 0 }, { 0, 0, 1e-9 } } };

  for (AcuityShot *shot = next (scene, NULL); shot; shot = next (scene, shot))
    {
      const double twists[] = { fabs (acuity_ray_dot (axis_of (shot, 0), down)),
                                fabs (acuity_ray_dot (axis_of (shot, 1), down)) };
      const int edge = twists[0] > 2 * twists[1] + 0.2;

      add_square (&sum, is_first ? 1 : 1 / (1 + pow (twists[edge] / USUAL_TWIST, 2)),
                  axis_of (shot, edge));
      add_square (&sum, AHEAD_WEIGHT, axis_of (shot, 2));
    }
  sum = acuity_matrix_invert (sum);
  for (int round = 0; round < 30; round++)
    down = acuity_ray_unit (acuity_ray_apply (&sum, down));
  return down;
}

/* The mean of the frames' own, among those that lie as most do. If all of them turned about their
 * horizontal edge, and far, they were stored on their side: then it is that edge. */
static AcuityRay
first_down (const AcuityStitchScene *scene)
{
  AcuityRay sums[3] = { { 0 } };
  AcuityRay usual = { 0 };
  double most = -INFINITY;
  double count = 0;

  for (AcuityShot *shot = next (scene, NULL); shot; shot = next (scene, shot))
    {
      for (int axis = 0; axis < 3; axis++)
        sums[axis] = acuity_ray_add (sums[axis], 1, axis_of (shot, axis));
      count++;
    }
  if (acuity_ray_dot (sums[0], sums[0]) > pow (0.9 * count, 2)
      && acuity_ray_dot (sums[2], sums[2]) < pow (0.65 * count, 2))
    return acuity_ray_unit (sums[0]);
  for (AcuityShot *shot = next (scene, NULL); shot; shot = next (scene, shot))
    {
      const double agreement = acuity_ray_dot (axis_of (shot, 1), sums[1]);

      usual = agreement > most + 1e-3 ? axis_of (shot, 1) : usual;
      most = fmax (most, agreement);
    }
  sums[1] = usual;
  for (AcuityShot *shot = next (scene, NULL); shot; shot = next (scene, shot))
    {
      if (fabs (acuity_ray_dot (axis_of (shot, 0), usual)) < 0.7)
        sums[1] = acuity_ray_add (sums[1], 1, axis_of (shot, 1));
    }
  return acuity_ray_unit (sums[1]);
}

/* Opposite the widest gap; or for a full circle, where the first frame looks. */
static double
middle_yaw (const AcuityStitchScene *scene)
{
  gboolean is_seen[SECTORS] = { FALSE };
  double yaw = NAN;
  int widest = 0;

  for (AcuityShot *shot = next (scene, NULL); shot; shot = next (scene, shot))
    {
      if (isnan (yaw))
        yaw = atan2 (axis_of (shot, 2).x, axis_of (shot, 2).z);
      for (int i = 0; i < ACUITY_OUTLINE_POINTS; i++)
        {
          const AcuityRay ray = acuity_camera_outline (&shot->camera, i);

          is_seen[acuity_modulo ((int)lrint (atan2 (ray.x, ray.z) * SECTORS / (2 * G_PI)), SECTORS)]
              = TRUE;
        }
    }
  for (int i = 0, gap = 0; i < 2 * SECTORS; i++)
    {
      gap = is_seen[i % SECTORS] ? 0 : gap + 1;
      if (gap > MAX (widest, SECTORS / 90))
        {
          widest = gap;
          yaw = (i - (gap - 1) / 2.0) * 2 * G_PI / SECTORS + G_PI;
        }
    }
  return yaw;
}

static void
face_if_steep (const AcuityStitchScene *scene)
{
  AcuityRay middle = { 0 };
  double least = 1;

  for (AcuityShot *shot = next (scene, NULL); shot; shot = next (scene, shot))
    middle = acuity_ray_add (middle, 1, axis_of (shot, 2));
  middle = acuity_ray_unit (middle);
  for (AcuityShot *shot = next (scene, NULL); shot; shot = next (scene, shot))
    least = fmin (least, acuity_ray_dot (middle, axis_of (shot, 2)));
  if (fabs (middle.y) > sin (STEEP) && least > cos (NARROW))
    turn_all (scene, acuity_rotation_facing (middle));
}

void
acuity_scene_level (const AcuityStitchScene *scene)
{
  AcuityRay down;

  if (scene->is_flat)
    {
      level_flat (scene);
      return;
    }
  down = first_down (scene);
  for (int round = 0; round < 6; round++)
    down = improve_down (scene, down, round < 2);
  turn_all (scene, acuity_matrix_multiply (acuity_rotation_about (0, -G_PI / 2),
                                           acuity_rotation_facing (down)));
  turn_all (scene, acuity_rotation_about (1, -middle_yaw (scene)));
  face_if_steep (scene);
}
