#include "core/lib/sift/sift.h"

#include "core/device.h"
#include "core/error.h"
#include "core/lib/sift/pass.h"

/* This much is read around an area, from a multiple of it, so that an area's points are those of
 * the whole picture, up to the scales that reach further. */
#define CONTEXT 256

/* For one sample of the first octave, with all that follows from it. */
#define CPU_SECONDS 25e-9
#define GPU_SECONDS 0.5e-9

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
  if (target->selection || memcmp (&target->area, &search->bounds, sizeof (AcuityRect)) != 0)
    acuity_sift_keep_selected (&harvest, target->area, target->selection);
  if (search->settings->max_keypoints > 0)
    acuity_sift_harvest_thin (&harvest, search->settings->max_keypoints);
  return acuity_sift_harvest_finish (&harvest, search->settings->descriptor, threads, error);
}

AcuityKeypoints *
acuity_sift_find_on (const AcuityBackend *backend, const AcuitySiftTarget *target,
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

typedef struct
{
  const AcuitySiftTarget *target;
  const AcuitySiftSettings *settings;
  const AcuityJob *job;
  AcuityKeypoints *result;
} Attempt;

static gboolean
attempt (const AcuityBackend *backend, gpointer data, GError **error)
{
  Attempt *self = data;
  AcuityRect bounds = with_context (self->target);
  /* A picture too small for any octave would never meet a missing card. */
  gboolean is_tiny
      = acuity_sift_count_octaves (ACUITY_SIFT_FROM_PICTURE, bounds.width, bounds.height) == 0;
  g_autofree char *device = is_tiny ? backend->describe (error) : NULL;

  if (device || !is_tiny)
    self->result = acuity_sift_find_on (backend, self->target, self->settings, self->job, error);
  return self->result != NULL;
}

AcuityKeypoints *
acuity_sift_find (const AcuitySiftTarget *target, const AcuitySiftSettings *settings,
                  AcuityJob *job, GError **error)
{
  AcuityRect bounds = with_context (target);
  double samples = (double)bounds.width * bounds.height * (settings->upscale ? 4 : 1);
  const AcuityBackend *backend = acuity_device_choose (
      settings->device, target->gpu, samples * CPU_SECONDS / job->threads, samples * GPU_SECONDS);
  Attempt self = { target, settings, job };

  acuity_device_run (settings->device, backend, attempt, &self, job, error);
  return self.result;
}

const char *
acuity_sift_explain_nothing (const AcuitySiftTarget *target)
{
  if (MIN (target->area.width, target->area.height) <= 2 * ACUITY_SIFT_BORDER)
    return _ ("No keypoints were found: the layer or its selection is too small.");
  return _ ("No keypoints were found: the picture has no detail with enough contrast.");
}
