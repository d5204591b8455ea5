/* plug-in-acuity-denoise-render */
#include "core/error.h"
#include "core/filters/render/denoise.h"
#include "cuda/cuda.h"
#include "plugin/filter.h"
#include "plugin/layers.h"
#include "plugin/render/guides.h"
#include "ui/render/dialog.h"

/* The settings and guides for one drawable, or why there can be none. */
typedef struct
{
  AcuityRenderRequest request;
  AcuityGuides guides;
  GError *error;
} Task;

static Task *
task_new (GimpProcedureConfig *config, GimpDrawable *source)
{
  Task *task = g_new0 (Task, 1);

  task->request.gpu = acuity_cuda_backend ();
  acuity_params_read (acuity_render_params, G_OBJECT (config), &task->request.settings);
  acuity_guides_open (&task->guides, config, source, &task->error);
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    if (task->guides.layers[role].buffer)
      task->request.guides[role] = (AcuityRenderGuide){ &task->guides.layers[role].surface,
                                                        task->guides.layers[role].format };
  return task;
}

static void
task_free (gpointer data)
{
  Task *task = data;

  acuity_guides_clear (&task->guides);
  g_clear_error (&task->error);
  g_free (task);
}

static gboolean
task_run (Task *task, const AcuityCanvas *canvas, AcuityJob *job, GError **error)
{
  if (!task->error)
    return acuity_render_denoise (&task->request, canvas, job, error);
  g_propagate_error (error, g_steal_pointer (&task->error));
  return FALSE;
}

static gboolean
filter (GimpDrawable *source, const AcuityCanvas *canvas, AcuityJob *job, gpointer config,
        GError **error)
{
  Task *task = task_new (config, source);
  gboolean ok = task_run (task, canvas, job, error);

  task_free (task);
  return ok;
}

static GimpDrawable **
denoise (const AcuityCall *call, AcuityOutput output, GError **error)
{

  return acuity_edit_apply (call->image, call->drawables, output, _ ("Denoise Render"), filter,
                            call->config, error);
}

/* ---- The dialog ---- */

static gpointer
take_task (gpointer data)
{
  const AcuityRenderDialog *dialog = data;

  return task_new (dialog->config, dialog->view.drawable);
}

static gboolean
preview (const AcuityCanvas *canvas, AcuityJob *job, gpointer data, GError **error)
{
  Task *task = data;
  AcuityRelay relays[ACUITY_N_GUIDES];

  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    if (task->request.guides[role].surface)
      task->request.guides[role].surface
          = acuity_relay_init (&relays[role], task->request.guides[role].surface, job->cancellable);
  return task_run (task, canvas, job, error);
}

static gboolean
ask (GimpProcedureConfig *config, const AcuityView *view)
{
  g_autoptr (GPtrArray) layers
      = acuity_list_layers (gimp_item_get_image (GIMP_ITEM (view->drawable)));
  AcuityRenderDialog dialog = { config, *view, { take_task, preview, task_free, &dialog }, layers };

  acuity_guides_find (view->drawable, dialog.found);
  return acuity_render_dialog_run (&dialog);
}

GimpProcedure *
acuity_denoise_render_procedure (GimpPlugIn *plug_in, const char *name)
{
  static const AcuityFilter denoiser
      = { ACUITY_FILTER_WORK (acuity_render_params, acuity_output_params), NULL, ask, denoise };

  return acuity_filter_procedure_new (
      plug_in, name, &denoiser, _ ("Denoise _Render..."),
      _ ("Remove a path tracer's noise, guided by the render's other passes"),
      _ ("Fits the light to the albedo, normal and depth passes, which are found by layer name. "
         "Any of them may be missing."));
}
