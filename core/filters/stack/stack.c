#include "core/filters/stack/stack.h"

#include "core/device.h"
#include "core/error.h"
#include "core/filters/stack/pieces.h"

/* Nanoseconds for a pixel of a layer: on one core, on the card, and to fetch it from GIMP. */
static const double cpu_costs[] = {
  [ACUITY_STACK_MEAN] = 7,      [ACUITY_STACK_MEDIAN] = 10, [ACUITY_STACK_CLIPPED_MEAN] = 20,
  [ACUITY_STACK_MINIMUM] = 7,   [ACUITY_STACK_MAXIMUM] = 7, [ACUITY_STACK_FOCUS] = 45,
  [ACUITY_STACK_EXPOSURE] = 45,
};
#define GPU_COST 1.0
#define FETCH_COST 7.0

typedef struct
{
  AcuityStackPass pass;
  const AcuityJob *job;
} Attempt;

gboolean
acuity_stack_check (AcuityStackMode mode, int n_layers, int width, int height, GError **error)
{
  if (n_layers < 2)
    return acuity_refuse (error, _ ("Stacking needs at least two layers on the canvas. Select "
                                    "them, or their group, in the Layers dialog."));
  if (n_layers > ACUITY_STACK_MAX_LAYERS)
    return acuity_refuse (error, _ ("%d layers are too many to stack at once; the limit is %d."),
                          n_layers, ACUITY_STACK_MAX_LAYERS);
  if (acuity_stack_mode_blends (mode) && 1e-6 * width * height > ACUITY_STACK_MAX_BLEND_MEGAPIXELS)
    return acuity_refuse (
        error, _ ("%d × %d pixels are too many for this mode; the limit is %d megapixels."), width,
        height, ACUITY_STACK_MAX_BLEND_MEGAPIXELS);
  return TRUE;
}

/* Blends go by what the eye sees. Any space has the same extremes, so they need no conversion. */
static AcuitySpace
choose_space (const AcuityStackRequest *request)
{
  AcuityStackMode mode = request->settings.mode;

  if (mode == ACUITY_STACK_MINIMUM || mode == ACUITY_STACK_MAXIMUM)
    return acuity_stored_space (request->format);
  return acuity_stack_mode_blends (mode) ? ACUITY_SPACE_PERCEPTUAL : request->settings.space;
}

/* Layers are fetched while others are computed, so the slower of the two sets the time. */
static const AcuityBackend *
choose_backend (const AcuityStackRequest *request, const AcuityJob *job)
{
  double fetch = request->layers[0].pixels->any_thread ? 0 : FETCH_COST;
  double work = 0;

  if (request->backend)
    return request->backend;
  for (int i = 0; i < request->n_layers; i++)
    work += 1e-9 * request->layers[i].pixels->width * request->layers[i].pixels->height;
  return acuity_device_choose (request->settings.device, request->gpu,
                               work * MAX (fetch, cpu_costs[request->settings.mode] / job->threads),
                               work * MAX (fetch, GPU_COST));
}

/* Layers mostly share a format, whose tables take time to make. */
static const AcuityFormat *
find_format (GHashTable *formats, const Babl *stored, AcuitySpace space)
{
  if (!g_hash_table_contains (formats, stored))
    g_hash_table_insert (formats, (gpointer)stored, acuity_format_new (stored, space));
  return g_hash_table_lookup (formats, stored);
}

static gboolean
attempt (const AcuityBackend *backend, gpointer data, GError **error)
{
  Attempt *self = data;

  self->pass.plan.backend = backend;
  return acuity_stack_mode_blends (self->pass.settings->mode)
             ? acuity_stack_blend (self->pass, self->job, error)
             : acuity_stack_pointwise (self->pass, self->job, error);
}

gboolean
acuity_stack_run (const AcuityStackRequest *request, AcuityJob *job, GError **error)
{
  static const AcuitySurface no_mask = { .any_thread = TRUE };
  const AcuitySpace space = choose_space (request);
  g_autoptr (GHashTable) formats
      = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify)acuity_format_free);
  g_autoptr (GHashTable) mask_formats
      = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify)acuity_format_free);
  g_autofree AcuityPlaced *placed = NULL;
  Attempt self = { { .settings = &request->settings, .sink = request->sink }, job };

  if (!acuity_stack_check (request->settings.mode, request->n_layers, request->sink->width,
                           request->sink->height, error))
    return FALSE;
  self.pass.plan.format = find_format (formats, request->format, space);
  self.pass.plan.n_placed = 2 * request->n_layers;
  self.pass.plan.placed = placed = g_new (AcuityPlaced, self.pass.plan.n_placed);
  for (gsize i = 0; i < (gsize)request->n_layers; i++)
    {
      const AcuityStackLayer *layer = &request->layers[i];

      placed[2 * i] = (AcuityPlaced){ layer->pixels, find_format (formats, layer->format, space),
                                      layer->x, layer->y };
      placed[2 * i + 1] = placed[2 * i];
      placed[2 * i + 1].surface = layer->mask ? layer->mask : &no_mask;
      if (layer->mask)
        placed[2 * i + 1].format
            = find_format (mask_formats, layer->mask_format, ACUITY_SPACE_LINEAR);
    }
  return acuity_device_run (request->settings.device, choose_backend (request, job), attempt, &self,
                            job, error);
}
