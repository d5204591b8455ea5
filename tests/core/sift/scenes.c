#include "tests/core/sift/scenes.h"

#include "core/backend.h"

void
scene_add_blob (Picture *picture, double x, double y, double sigma, double height)
{
  int reach = (int)(5 * sigma) + 1;

  for (int row = MAX ((int)y - reach, 0); row <= MIN ((int)y + reach, picture->height - 1); row++)
    for (int column = MAX ((int)x - reach, 0); column <= MIN ((int)x + reach, picture->width - 1);
         column++)
      {
        double distance = hypot (column + 0.5 - x, row + 0.5 - y) / sigma;

        for (int c = 0; c < (picture->channels < 3 ? 1 : 3); c++)
          picture_at (picture, column, row)[c] += (float)(height * exp (-distance * distance / 2));
      }
}

Picture *
scene_new_flat (int width, int height, int channels, float grey)
{
  Picture *picture = picture_new (width, height, channels);

  for (int c = 0; c < channels; c++)
    picture_fill_channel (picture, c, (AcuityRect){ 0, 0, width, height },
                          channels % 2 == 0 && c == channels - 1 ? 1.0F : grey);
  return picture;
}

Picture *
scene_new (int width, int height, int channels)
{
  Picture *picture = scene_new_flat (width, height, channels, 0.5F);

  for (int i = 0; i < width * height / 60; i++)
    {
      double x = g_random_double_range (0, width);
      double y = g_random_double_range (0, height);
      double sigma = 1 / sqrt (g_random_double_range (0.003, 1));

      scene_add_blob (picture, x, y, sigma, g_random_double_range (-0.3, 0.3));
    }
  return picture;
}

AcuitySiftTarget
scene_target (const Picture *picture, AcuitySurface *source)
{
  static const char *const names[] = { "Y' float", "Y'A float", "R'G'B' float", "R'G'B'A float" };

  *source = acuity_surface_for_memory (picture->values, picture->width, picture->height,
                                       picture->channels * (int)sizeof (float));
  return (AcuitySiftTarget){ source, babl_format (names[picture->channels - 1]), source->held };
}

AcuityKeypoints *
scene_find (const AcuityBackend *backend, const Picture *picture,
            const AcuitySiftSettings *settings)
{
  g_autoptr (GError) error = NULL;
  AcuitySurface source;
  AcuitySiftTarget target = scene_target (picture, &source);
  AcuityKeypoints *keypoints
      = acuity_sift_find (backend, &target, settings, &(AcuityJob)ACUITY_JOB_INIT (2), &error);

  g_assert_no_error (error);
  return keypoints;
}

int
keypoints_look_up (const AcuityKeypoints *keypoints, AcuityKeypoint point, double tolerance)
{
  for (int i = 0; i < keypoints->count; i++)
    {
      const AcuityKeypoint *other = &keypoints->points[i];

      if (fabsf (other->x - point.x) <= tolerance && fabsf (other->y - point.y) <= tolerance
          && fabsf (other->scale / point.scale - 1) <= tolerance
          && fabs (remainder (other->angle - point.angle, 2 * G_PI)) <= tolerance)
        return i;
    }
  return -1;
}

void
assert_keypoints_equal (const AcuityKeypoints *actual, const AcuityKeypoints *expected)
{
  int size = acuity_descriptor_size (expected->kind);

  g_assert_cmpint (actual->count, ==, expected->count);
  g_assert_cmpmem (actual->points, actual->count * sizeof *actual->points, expected->points,
                   expected->count * sizeof *expected->points);
  g_assert_cmpmem (actual->descriptors, actual->count * size, expected->descriptors,
                   expected->count * size);
}
