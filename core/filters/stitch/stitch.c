#include "core/filters/stitch/stitch.h"

#include "core/error.h"
#include "core/filters/stitch/crop.h"
#include "core/filters/stitch/paint.h"
#include "core/filters/stitch/sketch.h"
#include "core/filters/stitch/stages.h"

/* For a frame that is yet to be studied, and for each pixel that is read or painted. */
#define CPU_FRAME_SECONDS 0.6
#define GPU_FRAME_SECONDS 0.015
#define CPU_READ_SECONDS 6e-9
#define CPU_PAINT_SECONDS 35e-9
#define GPU_PAINT_SECONDS 0.2e-9

ACUITY_DEFINE_STAGES (AcuityStitchStages, stitch)

typedef struct
{
  AcuityStitchScene *scene;
  /* The last that was laid out, and what for. */
  AcuitySheet *sheet;
  AcuityOutlook outlook;
  int sketch_side;
  AcuityRect crop; /* Without a width until it is needed. */
} Facts;

typedef struct
{
  AcuityWork work;
  Facts *facts;
  const AcuityStitchSettings *settings;
  AcuityLayer *frames;
  int count;
} Stitcher;

static void
facts_free (gpointer data)
{
  Facts *facts = data;

  g_clear_pointer (&facts->sheet, acuity_sheet_free);
  g_clear_pointer (&facts->scene, acuity_stitch_scene_free);
  g_free (facts);
}

/* Nothing is read yet: the frames are studied on the chosen device. */
static GBytes *
measure (const AcuityTask *task, const AcuityJob *job, GError **error)
{
  Facts *facts = g_new0 (Facts, 1);

  return g_bytes_new_with_free_func (facts, sizeof *facts, facts_free, facts);
}

static gboolean
prepare (AcuityWork *work, GError **error)
{
  Stitcher *self = (Stitcher *)work;
  const AcuityTask *task = work->task;
  const AcuitySurface *sink = task->sink.surface;
  const double painted = sink ? (double)sink->width * sink->height : 0;

  self->facts = (Facts *)g_bytes_get_data (task->facts, NULL);
  self->settings = task->settings;
  self->frames = g_new0 (AcuityLayer, task->n_inputs);
  for (int i = 0; i < task->n_inputs; i++)
    if (task->inputs[i].surface)
      self->frames[self->count++] = task->inputs[i];
  if (self->count > ACUITY_STITCH_MAX_FRAMES)
    return acuity_refuse (error, _ ("Up to %d layers are stitched at once."),
                          ACUITY_STITCH_MAX_FRAMES);

  work->cost = (AcuityCost){ painted * CPU_PAINT_SECONDS, painted * GPU_PAINT_SECONDS,
                             sink ? 2.5 * painted * sink->pixel_bytes : 0 };
  for (int i = 0; !self->facts->scene && i < task->n_inputs; i++)
    {
      const AcuitySurface *frame = task->inputs[i].surface;
      const double pixels = frame ? (double)frame->width * frame->height : 0;

      if (!frame)
        continue;

      work->cost.core_seconds += CPU_FRAME_SECONDS + CPU_READ_SECONDS * pixels;
      work->cost.card_seconds += GPU_FRAME_SECONDS;
      work->cost.bus_bytes += 2 * pixels * frame->pixel_bytes;
    }
  return TRUE;
}

static gboolean
is_laid_out (const Facts *facts, const AcuityStitchSettings *settings)
{
  const AcuityOutlook *a = &facts->outlook;
  const AcuityOutlook *b = &settings->outlook;

  return facts->sheet && facts->sketch_side == settings->sketch_side
         && a->projection == b->projection && a->yaw == b->yaw && a->pitch == b->pitch
         && a->roll == b->roll;
}

/* `chart` has the full size. */
static gboolean
lay_out (const Stitcher *self, AcuityChart chart, const AcuityJob *job, GError **error)
{
  const AcuityStitchSettings *settings = self->settings;
  Facts *facts = self->facts;
  const double size
      = settings->sketch_side
        / fmax (MAX (chart.width, chart.height), 1.6 * MIN (chart.width, chart.height));

  if (!is_laid_out (facts, settings))
    {
      g_clear_pointer (&facts->sheet, acuity_sheet_free);
      if (settings->sketch_side > 0
          && !acuity_chart_init (&chart, facts->scene, settings->outlook, size, error))
        return FALSE;
      *facts = (Facts){ facts->scene,
                        acuity_sheet_new (facts->scene, &chart, settings->sketch_side == 0, job,
                                          error),
                        settings->outlook, settings->sketch_side };
    }
  if (!facts->sheet || !settings->crop)
    return facts->sheet != NULL;
  if (facts->crop.width == 0)
    facts->crop = acuity_crop_find (facts->sheet);
  return facts->crop.width > 0
         || acuity_refuse (error, _ ("No part of the panorama is opaque, so there is nothing to "
                                     "crop to."));
}

static AcuityRect
canvas_of (const Stitcher *self)
{
  const AcuityChart *chart = &self->facts->sheet->chart;

  return self->settings->crop ? self->facts->crop
                              : (AcuityRect){ 0, 0, chart->width, chart->height };
}

/* A frame that lies at both ends of a circle spans all of it. */
static AcuityRect
place_of (const AcuityChart *chart, const AcuityCamera *camera, AcuityRect canvas)
{
  AcuityRect place = acuity_chart_bounds (chart, camera);

  if (chart->closes && (place.x < 0 || place.x + place.width > chart->width))
    place = (AcuityRect){ 0, place.y, chart->width, place.height };
  place = acuity_rect_intersect (place, canvas);
  return (AcuityRect){ place.x - canvas.x, place.y - canvas.y, place.width, place.height };
}

/* Field by field, so that what lies between them is 0. */
static void
report (const Stitcher *self, const AcuityChart *chart)
{
  const AcuitySheet *sheet = self->facts->sheet;
  const AcuityStitchScene *scene = sheet->scene;
  const AcuityRect canvas = canvas_of (self);
  AcuityPanorama *panorama = g_new0 (AcuityPanorama, 1);
  AcuityPlacement *placements = g_new0 (AcuityPlacement, scene->count);

  panorama->chart.projection = chart->projection;
  panorama->chart.to_scene = chart->to_scene;
  panorama->chart.scale = chart->scale;
  panorama->chart.centre = chart->centre;
  panorama->chart.width = chart->width;
  panorama->chart.height = chart->height;
  panorama->chart.closes = chart->closes;
  panorama->canvas
      = self->settings->sketch_side > 0 ? acuity_rect_shrink (canvas, sheet->shift) : canvas;
  panorama->sketch_width = sheet->columns;
  panorama->sketch_height = sheet->rows;
  panorama->scenes = scene->scenes;
  panorama->is_flat = scene->is_flat;
  panorama->residual = scene->residual;
  for (int i = 0; i < scene->count; i++)
    {
      placements[i].fate = scene->shots[i].fate;
      placements[i].camera = scene->shots[i].camera;
      if (acuity_shot_is_stitched (&scene->shots[i]))
        placements[i].place = place_of (&sheet->chart, &scene->shots[i].camera, canvas);
    }
  acuity_task_report (self->work.task, g_bytes_new_take (panorama, sizeof *panorama));
  acuity_task_report (self->work.task,
                      g_bytes_new_take (placements, scene->count * sizeof *placements));
}

/* Frames mostly share one. It lasts as long as `formats`. */
static const AcuityFormat *
format_for (GPtrArray *formats, const Babl *stored)
{
  for (guint i = 0; i < formats->len; i++)
    if (((const AcuityFormat *)formats->pdata[i])->stored == stored)
      return formats->pdata[i];
  g_ptr_array_add (formats, acuity_format_new_as_seen (stored));
  return formats->pdata[formats->len - 1];
}

static gboolean
paint (Stitcher *self, const AcuityJob *job, GError **error)
{
  const AcuityLayer *sink = &self->work.task->sink;
  const AcuityStitchSettings *settings = self->settings;
  g_autoptr (GPtrArray) formats
      = g_ptr_array_new_with_free_func ((GDestroyNotify)acuity_format_free);
  g_autofree AcuityPlaced *frames = g_new (AcuityPlaced, self->count);

  for (int i = 0; i < self->count; i++)
    frames[i]
        = (AcuityPlaced){ self->frames[i].surface, format_for (formats, self->frames[i].format) };
  return acuity_paint (
      &(AcuityPainting){ self->facts->sheet, self->work.plan.backend, frames, sink->surface,
                         settings->is_mask ? acuity_work_format (&self->work, sink->format, FALSE,
                                                                 ACUITY_SPACE_LINEAR)
                                           : format_for (formats, sink->format),
                         canvas_of (self).x + sink->x, canvas_of (self).y + sink->y,
                         settings->own_frame, settings->is_mask },
      job, error);
}

static gboolean
stitch (AcuityWork *work, const AcuityJob *whole, GError **error)
{
  Stitcher *self = (Stitcher *)work;
  const AcuityStitchSettings *settings = self->settings;
  const gboolean has_sink = work->task->sink.surface != NULL;
  Facts *facts = self->facts;
  AcuityStretch stretch = { whole, 0, facts->scene ? 0 : has_sink ? 0.5 : 1 };
  const AcuityJob job = acuity_job_for_stretch (&stretch);
  g_autoptr (GBytes) sketch = NULL;
  AcuityChart chart;

  if (!facts->scene)
    facts->scene = acuity_stitch_scene_new (self->frames, self->count, settings->focal_hint,
                                            work->plan.backend, &job, error);
  stretch = (AcuityStretch){ whole, stretch.share, 1 - stretch.share };
  if (!facts->scene || !acuity_chart_init (&chart, facts->scene, settings->outlook, 1, error)
      || !lay_out (self, chart, &job, error) || (has_sink && !paint (self, &job, error)))
    return FALSE;
  if (settings->sketch_side > 0
      && !(sketch = acuity_sketch_draw (facts->sheet, self->frames->format, error)))
    return FALSE;
  if (settings->own_frame == 0)
    report (self, &chart);
  if (sketch)
    acuity_task_report (work->task, g_steal_pointer (&sketch));
  return TRUE;
}

static void
clear (AcuityWork *work)
{
  g_free (((Stitcher *)work)->frames);
}

const AcuityFilter acuity_stitch_filter = {
  .name = "stitch",
  .title = N_ ("Stitch Panorama"),
  .label = N_ ("S_titch Panorama..."),
  .summary = N_ ("Join overlapping layers into a panorama"),
  .help
  = N_ ("Joins photos that were taken from one place, or the flat pieces of a scan, in any "
        "order, on the GPU or the processor. A layer that fits nowhere is named and left out."),
  .product = ACUITY_MAKES_ONE_LAYER,
  .params = acuity_stitch_params,
  .settings_size = sizeof (AcuityStitchSettings),
  .measure = measure,
  .work_size = sizeof (Stitcher),
  .prepare = prepare,
  .compute = stitch,
  .clear = clear,
};
