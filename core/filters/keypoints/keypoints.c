#include "core/filters/keypoints/keypoints.h"

#include "core/draft.h"
#include "core/error.h"
#include "core/filters/keypoints/export.h"
#include "core/filters/keypoints/overlay.h"
#include "core/lib/sift/sift.h"

#define MAX_PATH_POINTS 250000
#define MAX_SHEET_PATCHES 1000000
#define SEARCH_SHARE 0.8 /* Of the progress. */

typedef struct
{
  AcuityWork work;
  const AcuityKeypointSettings *settings;
  AcuityRect place; /* Of the layer, in the image. */
  AcuityConverter source, selection;
  AcuitySiftTarget target;

  AcuityKeypoints *keypoints;
  AcuityPatch *patches;
} Search;

/* The detector sees what the eye sees. The values of a mask or a channel are taken as they are. */
static gboolean
prepare (AcuityWork *work, GError **error)
{
  Search *self = (Search *)work;
  const AcuityLayer *layer = &work->task->inputs[0];
  const AcuityLayer *selection = &work->task->inputs[1];
  AcuitySiftTarget *target = &self->target;
  g_autofree char *as_encoded
      = g_strconcat ("Y' ", babl_get_name (babl_format_get_type (layer->format, 0)), NULL);

  self->settings = work->task->settings;
  self->place = acuity_surface_rect (layer->surface, layer->x, layer->y);
  target->format
      = layer->is_coverage ? babl_format (as_encoded) : acuity_encoded_format (layer->format);
  target->source = layer->is_coverage
                       ? layer->surface
                       : acuity_converter_init (&self->source, layer, self->place, target->format);
  if (selection->surface)
    target->selection
        = acuity_converter_init (&self->selection, selection, self->place, babl_format ("Y u8"));
  target->area = work->task->area;
  target->points_only = self->settings->export_file == NULL;
  work->cost = acuity_sift_cost (target, &self->settings->sift);
  return acuity_keypoint_settings_check (self->settings, error);
}

static gboolean
search (AcuityWork *work, const AcuityJob *job, GError **error)
{
  Search *self = (Search *)work;
  AcuityStretch stretch = { job, 0, SEARCH_SHARE };
  const AcuityJob own = acuity_job_for_stretch (&stretch);
  /* A picture too small for any octave would never meet a missing card. */
  g_autofree char *device = work->plan.backend->describe (error);

  if (device)
    self->keypoints
        = acuity_sift_find (work->plan.backend, &self->target, &self->settings->sift, &own, error);
  return self->keypoints != NULL;
}

/* ---- What becomes of the points ---- */

static gboolean
check_count (int count, const AcuityKeypointSettings *settings, GError **error)
{
  if (settings->overlay == ACUITY_OVERLAY_PATH && count > MAX_PATH_POINTS)
    return acuity_refuse (
        error,
        _ ("There are %d keypoints, and a path holds up to %d. Keep fewer points, "
           "or draw them on a layer."),
        count, MAX_PATH_POINTS);
  if (settings->patch_sheet && count > MAX_SHEET_PATCHES)
    return acuity_refuse (
        error, _ ("There are %d keypoints, and a contact sheet holds up to %d. Keep fewer points."),
        count, MAX_SHEET_PATCHES);
  return TRUE;
}

static gboolean
cut_patches (Search *self, const AcuityJob *job, GError **error)
{
  if (!self->settings->patches_file && !self->settings->patch_sheet)
    return TRUE;
  self->patches = acuity_sift_cut_patches (self->keypoints, self->settings->patch_magnification,
                                           self->target.source, self->target.format, job, error);
  return self->patches != NULL;
}

static gboolean
draw (const Search *self, const AcuityJob *job, GError **error)
{
  const AcuityLayer *sink = &self->work.task->sink;
  AcuityConverter converter;

  return !sink->surface
         || acuity_sift_draw_overlay (
             self->keypoints,
             acuity_converter_init (&converter, sink,
                                    acuity_surface_rect (sink->surface, sink->x, sink->y),
                                    babl_format (ACUITY_OVERLAY_FORMAT)),
             job, error);
}

/* Neither file takes its place until both are whole. */
static gboolean
write_files (const Search *self, const AcuityJob *job, GError **error)
{
  const AcuityKeypointSettings *settings = self->settings;
  g_auto (AcuityDraft) points = { NULL };
  g_auto (AcuityDraft) patches = { NULL };

  if ((settings->export_file && !acuity_draft_open (&points, settings->export_file, error))
      || (settings->patches_file && !acuity_draft_open (&patches, settings->patches_file, error)))
    return FALSE;
  if (points.stream)
    acuity_export_keypoints (points.stream, settings->export_format, self->keypoints, self->place,
                             settings->image_width, settings->image_height);
  if (patches.stream)
    acuity_export_patches (patches.stream, self->patches, self->keypoints->count);
  return acuity_draft_close (&points, error) && acuity_draft_close (&patches, error)
         && (!g_cancellable_is_cancelled (job->cancellable) || acuity_cancel (error))
         && acuity_draft_publish (&points, error) && acuity_draft_publish (&patches, error);
}

static gboolean
finish (AcuityWork *work, const AcuityJob *job, GError **error)
{
  Search *self = (Search *)work;
  const gsize count = self->keypoints->count;
  AcuityStretch stretch = { job, SEARCH_SHARE, (1 - SEARCH_SHARE) / 2 };
  const AcuityJob own = acuity_job_for_stretch (&stretch);

  if (!check_count (self->keypoints->count, self->settings, error)
      || !cut_patches (self, &own, error))
    return FALSE;
  stretch.start += stretch.share;
  if (!draw (self, &own, error) || !write_files (self, job, error))
    return FALSE;

  acuity_task_report (work->task, g_bytes_new_with_free_func (
                                      self->keypoints->points, count * sizeof (AcuityKeypoint),
                                      (GDestroyNotify)acuity_keypoints_free, self->keypoints));
  self->keypoints = NULL;
  if (self->settings->patch_sheet)
    acuity_task_report (work->task, acuity_host_bytes (g_steal_pointer (&self->patches),
                                                       count * sizeof (AcuityPatch)));
  return TRUE;
}

static void
clear (AcuityWork *work)
{
  Search *self = (Search *)work;

  g_clear_pointer (&self->keypoints, acuity_keypoints_free);
  acuity_host_release (self->patches);
}

const char *
acuity_keypoints_explain_nothing (AcuityRect area)
{
  if (MIN (area.width, area.height) <= 2 * ACUITY_SIFT_BORDER)
    return _ ("No keypoints were found: the layer or its selection is too small.");
  return _ ("No keypoints were found: the picture has no detail with enough contrast.");
}

const AcuityFilter acuity_keypoints_filter = {
  .name = "keypoints",
  .title = N_ ("Keypoints"),
  .label = N_ ("_Keypoints..."),
  .summary = N_ ("Find, draw and export SIFT keypoints"),
  .help = N_ ("Finds the scale-invariant features of a layer or its selection, on the GPU or the "
              "processor. Draws them on a layer or as a path, and exports them with their "
              "descriptors and patches."),
  .product = ACUITY_MAKES_POINTS,
  .params = acuity_keypoint_params,
  .settings_size = sizeof (AcuityKeypointSettings),
  .work_size = sizeof (Search),
  .prepare = prepare,
  .compute = search,
  .finish = finish,
  .clear = clear,
};
