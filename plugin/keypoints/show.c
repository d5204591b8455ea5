#include "plugin/keypoints/show.h"

#include "core/error.h"
#include "core/filters/keypoints/overlay.h"
#include "plugin/layers.h"

/* One stroke: from the centre out along the tick, and once around the circle. */
static void
add_stroke (GimpPath *path, const AcuityKeypoint *point, AcuityRect place)
{
  const double handle = 4 * (G_SQRT2 - 1) / 3; /* Of the Bézier curve for a quarter circle. */
  double anchors[6][3][2];                     /* Each between its two handles. */

  for (int i = 0; i < 6; i++)
    {
      double radius = i == 0 ? 0 : ACUITY_OVERLAY_RADIUS * point->scale;
      double x = radius * cos (point->angle + (i - 1) * G_PI_2);
      double y = radius * sin (point->angle + (i - 1) * G_PI_2);

      for (int j = 0; j < 3; j++)
        {
          double along = i == 1 && j == 0 ? 0 : (j - 1) * handle;

          anchors[i][j][0] = (double)point->x + place.x + x - along * y;
          anchors[i][j][1] = (double)point->y + place.y + y + along * x;
        }
    }
  gimp_path_stroke_new_from_points (path, GIMP_PATH_STROKE_TYPE_BEZIER,
                                    sizeof anchors / sizeof (double), (const double *)anchors,
                                    FALSE);
}

GimpPath *
acuity_keypoints_path_new (GimpImage *image, const char *name, const AcuityKeypoint *points,
                           int count, AcuityRect place, const AcuityJob *job)
{
  GimpPath *path = gimp_path_new (image, name);

  for (int i = 0; i < count; i++)
    {
      add_stroke (path, &points[i], place);
      acuity_job_report (job, (double)i / count);
    }
  gimp_item_set_visible (GIMP_ITEM (path), TRUE);
  return path;
}

GimpImage *
acuity_patch_sheet_new (const AcuityPatch *patches, int count)
{
  g_autoptr (GeglBuffer) buffer = NULL;
  AcuityBufferSurface sink;
  GimpImage *image;
  GimpLayer *layer;
  int width;
  int height;

  gegl_init (NULL, NULL);
  acuity_patch_sheet_size (count, &width, &height);
  image = gimp_image_new (width, height, GIMP_GRAY);
  layer = gimp_layer_new (image, _ ("Patches"), width, height, GIMP_GRAY_IMAGE, 100,
                          gimp_image_get_default_new_layer_mode (image));
  buffer = gimp_drawable_get_buffer (GIMP_DRAWABLE (layer));
  acuity_buffer_surface_init_whole (&sink, buffer, NULL);
  acuity_patch_sheet_draw (patches, count, &sink.surface);
  gegl_buffer_flush (buffer);
  gimp_image_undo_disable (image);
  gimp_image_insert_layer (image, layer, NULL, 0);
  gimp_image_undo_enable (image);
  return image;
}
