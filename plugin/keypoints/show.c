#include "plugin/keypoints/show.h"

#include "core/error.h"
#include "core/filters/keypoints/overlay.h"
#include "plugin/layers.h"

#define MAX_PATH_POINTS 250000
#define MAX_SHEET_PATCHES 1000000

gboolean
acuity_keypoints_check_count (int count, const AcuitySiftOutputs *outputs, GError **error)
{
  if (outputs->overlay == ACUITY_OVERLAY_PATH && count > MAX_PATH_POINTS)
    return acuity_refuse (
        error,
        _ ("There are %d keypoints, and a path holds up to %d. Keep fewer points, "
           "or draw them on a layer."),
        count, MAX_PATH_POINTS);
  if (outputs->patch_sheet && count > MAX_SHEET_PATCHES)
    return acuity_refuse (
        error, _ ("There are %d keypoints, and a contact sheet holds up to %d. Keep fewer points."),
        count, MAX_SHEET_PATCHES);
  return TRUE;
}

static GimpItem *
layer_new (const AcuitySubject *subject, const char *name, const AcuityKeypoints *keypoints,
           const AcuityJob *job)
{
  GimpLayer *layer = acuity_layer_new (subject->image, name, subject->place);
  g_autoptr (GeglBuffer) buffer = gimp_drawable_get_buffer (GIMP_DRAWABLE (layer));
  AcuityBufferSurface sink;

  acuity_buffer_surface_init_whole (&sink, buffer, babl_format (ACUITY_OVERLAY_FORMAT));
  acuity_sift_draw_overlay (keypoints, &sink.surface, job);
  return GIMP_ITEM (layer);
}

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

static GimpItem *
path_new (const AcuitySubject *subject, const char *name, const AcuityKeypoints *keypoints,
          const AcuityJob *job)
{
  GimpPath *path = gimp_path_new (subject->image, name);

  for (int i = 0; i < keypoints->count; i++)
    {
      add_stroke (path, &keypoints->points[i], subject->place);
      acuity_job_report (job, (double)i / keypoints->count);
    }
  gimp_item_set_visible (GIMP_ITEM (path), TRUE);
  return GIMP_ITEM (path);
}

GimpItem *
acuity_keypoints_overlay_new (const AcuitySubject *subject, const AcuityKeypoints *keypoints,
                              AcuityOverlay overlay, const AcuityJob *job)
{
  g_autofree char *name = acuity_result_name (subject->drawable, _ ("Keypoints"));

  return (overlay == ACUITY_OVERLAY_PATH ? path_new : layer_new) (subject, name, keypoints, job);
}

void
acuity_keypoints_overlay_insert (const AcuitySubject *subject, GimpItem *overlay)
{
  GimpImage *image = subject->image;

  gimp_image_undo_group_start (image);
  if (GIMP_IS_PATH (overlay))
    gimp_image_insert_path (image, GIMP_PATH (overlay), NULL, 0);
  else
    acuity_insert_overlay (image, GIMP_LAYER (overlay));
  gimp_image_undo_group_end (image);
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
