#include "core/lib/sift/sift.h"

#include "core/error.h"
#include "core/lib/sift/pass.h"

/* This much is read around an area, from a multiple of it, so that an area's points are those of
 * the whole picture, up to the scales that reach further. */
#define CONTEXT 256

/* For one sample of the first octave, with all that follows from it. */
#define CPU_SECONDS 50e-9
#define GPU_SECONDS 0.25e-9

ACUITY_DEFINE_STAGES (AcuitySiftStages, sift)

static AcuityRect
with_context (const AcuitySiftTarget *target)
{
  AcuityRect area = target->area;
  int x = area.x - area.x % CONTEXT - CONTEXT;
  int y = area.y - area.y % CONTEXT - CONTEXT;

  return acuity_rect_intersect (
      (AcuityRect){ x, y, area.x + area.width + CONTEXT - x, area.y + area.height + CONTEXT - y },
      (AcuityRect){ 0, 0, target->source->width, target->source->height });
}

/* Each pass leaves a smaller picture to the next, until nothing is left. */
static gboolean
search_all_octaves (AcuitySiftSearch *search, const AcuitySiftTarget *target, GError **error)
{
  AcuitySiftInput input = {
    .source = *target->source,
    .format = target->format,
    .rect = search->bounds,
    .start = search->settings->upscale ? ACUITY_SIFT_FROM_DOUBLED : ACUITY_SIFT_FROM_PICTURE,
    .octave = search->settings->upscale ? -1 : 0,
  };
  gboolean ok = TRUE;

  while (ok && acuity_sift_count_octaves (input.start, input.rect.width, input.rect.height) > 0)
    {
      AcuitySiftInput next = { 0 };

      ok = acuity_sift_pass_run (search, &input, &next, error);
      input = next;
    }
  return ok;
}

static AcuityKeypoints *
choose_points (const AcuitySiftSearch *search, const AcuitySiftTarget *target, GError **error)
{
  AcuitySiftHarvest harvest;
  int threads = search->job->threads;

  if (!acuity_sift_harvest_init (&harvest, search->arena, search->batches, search->bounds, threads,
                                 error))
    return NULL;
  if (search->hidden.words && harvest.count > 0)
    acuity_sift_drop_hidden (&harvest, &search->hidden);
  if (!acuity_sift_keep_selected (&harvest, target->area, target->selection, error)
      || (search->settings->max_keypoints > 0
          && !acuity_sift_harvest_thin (&harvest, search->settings->max_keypoints, error)))
    return NULL;
  return acuity_sift_harvest_finish (&harvest, search->settings->descriptor, threads, error);
}

AcuityKeypoints *
acuity_sift_find (const AcuityBackend *backend, const AcuitySiftTarget *target,
                  const AcuitySiftSettings *settings, const AcuityJob *job, GError **error)
{
  g_autoptr (GPtrArray) batches = g_ptr_array_new ();
  g_auto (AcuitySiftArena) arena;
  AcuitySiftSearch search
      = { backend, settings, job, with_context (target), !target->points_only, &arena, batches };
  AcuityKeypoints *keypoints = NULL;

  acuity_sift_arena_init (&arena);
  if ((double)target->area.width * target->area.height > ACUITY_SIFT_MAX_MEGAPIXELS * 1e6)
    acuity_refuse (error, _ ("Keypoints are found in up to %d megapixels at once. Select a part."),
                   ACUITY_SIFT_MAX_MEGAPIXELS);
  else if (search_all_octaves (&search, target, error))
    keypoints = choose_points (&search, target, error);
  return keypoints;
}

AcuityCost
acuity_sift_cost (const AcuitySiftTarget *target, const AcuitySiftSettings *settings)
{
  AcuityRect bounds = with_context (target);
  double pixels = (double)bounds.width * bounds.height;
  double samples = pixels * (settings->upscale ? 4 : 1);

  return (AcuityCost){ samples * CPU_SECONDS, samples * GPU_SECONDS,
                       pixels * 2 * target->source->pixel_bytes };
}
