#include "core/filters/stitch/scene.h"

#include "core/error.h"
#include "core/filters/align/link.h"
#include "core/filters/stitch/exposure.h"
#include "core/filters/stitch/level.h"
#include "core/filters/stitch/rig.h"
#include "core/filters/stitch/ties.h"

/* For each frame, and for all of them. */
#define THUMB_PIXELS 200e3
#define ALL_THUMB_PIXELS 24e6
#define FEWEST_POINTS 3000
#define ALL_POINTS 300000

typedef struct
{
  AcuityStudy *all;
  int count;
} Studies;

static void
studies_clear (Studies *studies)
{
  for (int i = 0; i < studies->count; i++)
    acuity_study_clear (&studies->all[i]);
  g_free (studies->all);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Studies, studies_clear)

static gboolean
study_frames (AcuityStitchScene *scene, const AcuityLayer *frames, Studies *studies,
              const AcuityBackend *backend, const AcuityJob *whole, GError **error)
{
  AcuityStretch stretch = { whole };
  const AcuityJob job = acuity_job_for_stretch (&stretch);

  for (int i = 0; i < scene->count; i++)
    {
      AcuityStudy *study = &studies->all[studies->count++];

      stretch.start = (double)i / scene->count;
      acuity_study_init (study, &frames[i]);
      study->ignores_sky = TRUE;
      study->most_points = CLAMP (ALL_POINTS / scene->count, FEWEST_POINTS, study->most_points);
      scene->shots[i].rect = study->rect;
      if (!acuity_study_make (study, backend, &job, error)
          || !acuity_thumb_make (&scene->shots[i].thumb, study,
                                 fmin (THUMB_PIXELS, ALL_THUMB_PIXELS / scene->count), backend,
                                 &job, error))
        return FALSE;
      acuity_study_drop_grey (study);
      scene->shots[i].fate
          = study->keypoints->count < ACUITY_FEWEST_INLIERS ? ACUITY_FATE_BLANK : ACUITY_FATE_ALONE;
    }
  return TRUE;
}

static gboolean
have_one_size (AcuityRect a, AcuityRect b)
{
  return MAX (a.width, a.height) == MAX (b.width, b.height)
         && MIN (a.width, a.height) == MIN (b.width, b.height);
}

/* A size that only one frame has is likely a cutting's, whose centre is not its lens's. */
static void
share_lenses (const AcuityStitchScene *scene)
{
  AcuityShot *const end = scene->shots + scene->count;
  int lenses = 0;

  for (AcuityShot *shot = scene->shots; shot < end; shot++)
    shot->lens = ACUITY_NO_LENS;
  for (AcuityShot *shot = scene->shots; shot < end && lenses < ACUITY_MOST_LENSES; shot++)
    if (acuity_shot_is_stitched (shot) && shot->lens == ACUITY_NO_LENS)
      {
        for (AcuityShot *other = shot + 1; other < end; other++)
          if (acuity_shot_is_stitched (other) && have_one_size (shot->rect, other->rect))
            shot->lens = other->lens = lenses;
        lenses += shot->lens != ACUITY_NO_LENS;
      }
}

AcuityStitchScene *
acuity_stitch_scene_new (const AcuityLayer *frames, int count, double focal_hint,
                         const AcuityBackend *backend, const AcuityJob *whole, GError **error)
{
  g_autoptr (AcuityStitchScene) scene = g_new0 (AcuityStitchScene, 1);
  g_auto (Studies) studies = { g_new (AcuityStudy, count) };
  AcuityStretch stretch = { whole, 0, 0.7 };
  const AcuityJob job = acuity_job_for_stretch (&stretch);

  *scene = (AcuityStitchScene){ count, g_new0 (AcuityShot, count), acuity_ties_new () };
  if (!study_frames (scene, frames, &studies, backend, &job, error))
    return NULL;
  stretch = (AcuityStretch){ whole, 0.7, 0.2 };
  if (!acuity_ties_find (scene, studies.all, backend, &job, error))
    return NULL;
  if (scene->scenes == 0)
    {
      acuity_refuse (error, _ ("No two of the layers fit together. Neighbors must overlap by about "
                               "a fifth, and show some detail there."));
      return NULL;
    }
  share_lenses (scene);
  stretch = (AcuityStretch){ whole, 0.9, 0 };
  if (!acuity_rig_solve (scene, focal_hint, &job, error))
    return NULL;
  acuity_scene_level (scene);
  return acuity_exposure_solve (scene, error) ? g_steal_pointer (&scene) : NULL;
}

void
acuity_stitch_scene_free (AcuityStitchScene *scene)
{
  for (int i = 0; i < scene->count; i++)
    acuity_thumb_clear (&scene->shots[i].thumb);
  g_array_unref (scene->ties);
  g_free (scene->shots);
  g_free (scene);
}
