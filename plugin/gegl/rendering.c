#include "plugin/gegl/rendering.h"

#include "core/error.h"

#define MAX_LAYER_SIZE (1 << 20) /* Twice what GIMP allows. */
#define LARGEST_CHUNK (4096.0 * 4096)

gboolean
acuity_rendering_make (AcuityRendering *self, GeglNode *source, const GeglRectangle *bounds,
                       const Babl *format, const AcuityJob *job, GError **error)
{
  if (MAX (bounds->width, bounds->height) > MAX_LAYER_SIZE)
    return acuity_refuse (error, _ ("The input has no bounds. Crop it first."));
  acuity_upstream_init (&self->source, source, bounds, format, NULL);
  acuity_buffer_surface_init (&self->sink, NULL, bounds, format, TRUE);
  self->input = (AcuityLayer){ &self->source.surface, format };
  self->task.inputs = &self->input;
  self->task.n_inputs = 1;
  self->task.sink = (AcuityLayer){ &self->sink.surface, format };
  self->task.area = (AcuityRect){ 0, 0, bounds->width, bounds->height };
  self->work = acuity_work_new (&self->task, job, error);
  return self->work != NULL;
}

/* GIMP sizes its chunks by the clock, and can be cancelled between them. Whole tiles pay for their
 * margins once, but the chunks that then find their pixels waiting make the next ones huge. So a
 * filter that would take over a second for such a chunk computes no more than it must. */
GeglRectangle
acuity_rendering_round (const AcuityRendering *self, const GeglRectangle *rect,
                        const AcuityJob *job)
{
  const AcuityPlan *plan = &self->work->plan;
  const GeglRectangle *bounds = &self->source.bounds;
  double share = MIN (LARGEST_CHUNK / bounds->width / bounds->height, 1);
  gboolean is_quick = plan->backend->is_gpu || share * self->work->cost.core_seconds < job->threads;
  GeglRectangle cell = { bounds->x, bounds->y, is_quick ? plan->tile_width : plan->blocks.width,
                         is_quick ? plan->tile_height : plan->blocks.height };
  GeglRectangle cells;

  gegl_rectangle_align (&cells, rect, &cell, GEGL_RECTANGLE_ALIGNMENT_SUPERSET);
  return cells;
}

gboolean
acuity_rendering_fill (AcuityRendering *self, GeglBuffer *input, GeglBuffer *output,
                       guint generation, const GeglRectangle *rect, AcuityJob *job, GError **error)
{
  const GeglRectangle bounds = self->source.bounds;
  g_autoptr (GArray) parts = acuity_cache_missing (output, generation, rect);

  for (guint i = 0; i < parts->len; i++)
    {
      g_array_index (parts, AcuityRect, i).x -= bounds.x;
      g_array_index (parts, AcuityRect, i).y -= bounds.y;
    }
  acuity_upstream_init (&self->source, self->source.node, &bounds, self->source.format, input);
  self->sink.buffer = output;
  if (!acuity_work_run (self->work, (gconstpointer)parts->data, (int)parts->len, job, error))
    return FALSE;
  acuity_cache_fill (output, rect);
  return TRUE;
}

static void
grow (int *start, int *length, int before, int after, int first, int size, gboolean wraps)
{
  int low = *start - before;
  int high = *start + *length + after;
  gboolean all = wraps && (low < first || high > first + size);

  *start = all ? first : MAX (low, first);
  *length = all ? size : MIN (high, first + size) - *start;
}

GeglRectangle
acuity_region_grow (const GeglRectangle *rect, const GeglRectangle *bounds, AcuityMargins margins,
                    gboolean wraps)
{
  GeglRectangle grown;

  if (!gegl_rectangle_intersect (&grown, rect, bounds))
    return *rect;
  grow (&grown.x, &grown.width, margins.left, margins.right, bounds->x, bounds->width, wraps);
  grow (&grown.y, &grown.height, margins.top, margins.bottom, bounds->y, bounds->height, wraps);
  return grown;
}
